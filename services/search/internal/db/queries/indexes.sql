-- name: GetLiveIndex :one
SELECT * FROM indexes WHERE community_id = @community_id AND state = 'live';

-- name: GetIndex :one
SELECT * FROM indexes WHERE id = @id;

-- name: ListIndexes :many
SELECT * FROM indexes WHERE state <> 'network';

-- name: CreateIndex :one
INSERT INTO indexes (community_id) VALUES (@community_id) RETURNING *;

-- name: AdvanceIndex :exec
UPDATE indexes
SET version = @version,
    document_id = @document_id,
    documents = documents + @documents,
    title_length = title_length + @title_length,
    body_length = body_length + @body_length
WHERE id = @id;

-- name: RetireIndexes :exec
UPDATE indexes SET state = 'retired' WHERE community_id = @community_id;

-- name: ClaimRetiredIndex :one
SELECT id FROM indexes WHERE state = 'retired' LIMIT 1 FOR UPDATE SKIP LOCKED;

-- name: DeleteIndex :exec
DELETE FROM indexes WHERE id = @id;

-- The lock belongs to the connection, so it needs no transaction and ends with a replica that dies.
-- name: TryLockCommunity :one
SELECT pg_try_advisory_lock(hashtextextended('hamlet index ' || @community_id::text, 0));

-- name: UnlockCommunities :exec
SELECT pg_advisory_unlock_all();
