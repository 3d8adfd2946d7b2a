-- name: DrawNumbers :one
SELECT ARRAY(SELECT nextval('numbers') FROM generate_series(1, @count::integer))::bigint[];

-- name: ListSegments :many
SELECT id FROM segments WHERE index_id = @index_id ORDER BY position;

-- name: GetHeader :one
SELECT header FROM segments WHERE id = @id;

-- name: GetBlocks :many
SELECT (SELECT b.content FROM blocks b WHERE b.segment_id = wanted.segment_id AND b.ordinal = wanted.ordinal)::bytea AS content
FROM (SELECT unnest(@segment_ids::uuid[]) AS segment_id, unnest(@ordinals::integer[]) AS ordinal) AS wanted;

-- name: ListBlocks :many
SELECT content FROM blocks WHERE segment_id = @segment_id AND ordinal >= @ordinal ORDER BY ordinal LIMIT 64;

-- name: InsertBlocks :copyfrom
INSERT INTO blocks (segment_id, ordinal, content) VALUES ($1, $2, $3);

-- name: InsertSegment :exec
INSERT INTO segments (id, index_id, position, header) VALUES (@id, @index_id, @position, @header);

-- name: DeleteSegments :one
WITH contents AS (DELETE FROM blocks WHERE segment_id = ANY(@ids::uuid[])),
deleted AS (DELETE FROM segments WHERE id = ANY(@ids::uuid[]) RETURNING position)
SELECT min(position)::bigint AS first_position FROM deleted;

-- name: ListUnsettledIndexes :many
SELECT DISTINCT index_id FROM segments WHERE NOT settled;

-- name: SettleSegments :exec
UPDATE segments SET settled = true WHERE id = ANY(@ids::uuid[]) AND NOT settled;

-- Only the holder of this lock deletes an index's segments.
-- name: TryLockSegments :one
SELECT pg_try_advisory_xact_lock(hashtextextended('hamlet segments ' || @index_id::integer, 0));
