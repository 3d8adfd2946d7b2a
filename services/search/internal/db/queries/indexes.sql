-- name: GetLiveIndex :one
SELECT * FROM indexes WHERE community_id = @community_id AND state = 'live';

-- name: GetIndexes :many
SELECT * FROM indexes WHERE id = ANY(@ids::integer[]);

-- name: ListIndexes :many
SELECT * FROM indexes ORDER BY id;

-- name: ListChangingIndexes :many
SELECT * FROM indexes WHERE state <> 'live' OR recopy_after IS NOT NULL ORDER BY id;

-- name: CreateIndex :one
INSERT INTO indexes (community_id) VALUES (@community_id) RETURNING *;

-- An index that is not listed is in English.
-- name: ListLanguages :many
SELECT id, language FROM indexes WHERE language <> 'english';

-- Only for an index that has no documents yet.
-- name: SetAnalysis :one
UPDATE indexes SET format = @format, language = @language WHERE id = @id RETURNING *;

-- name: AdvanceIndex :exec
UPDATE indexes SET version = @version, document_id = @document_id, community_slug = @community_slug WHERE id = @id;

-- name: ShareSections :one
UPDATE indexes SET sections = @sections::uuid[], recopy_after = '00000000-0000-0000-0000-000000000000' WHERE id = @id RETURNING *;

-- name: AdvanceRecopy :exec
UPDATE indexes SET recopy_after = sqlc.narg(recopy_after) WHERE id = @id;

-- An index that is already being built is returned unchanged.
-- name: StartRebuilds :many
INSERT INTO indexes (community_id, community_slug, state)
SELECT live.community_id, live.community_slug, 'building' FROM indexes live
WHERE live.state = 'live' AND (@community_slug::text = '' OR live.community_slug = @community_slug)
ON CONFLICT (community_id, state) WHERE state <> 'retired' DO UPDATE SET state = 'building'
RETURNING id;

-- name: StartRebuild :exec
INSERT INTO indexes (community_id, community_slug, state) VALUES (@community_id, @community_slug, 'building')
ON CONFLICT (community_id, state) WHERE state <> 'retired' DO NOTHING;

-- name: GetRebuildProgress :one
SELECT count(*) AS remaining, coalesce((SELECT max(number) FROM documents), 0)::bigint AS last_number
FROM indexes WHERE id = ANY(@ids::integer[]) AND state = 'building';

-- name: NextRebuild :one
SELECT * FROM indexes WHERE state = 'building' ORDER BY id LIMIT 1;

-- name: RetireIndex :exec
UPDATE indexes SET state = 'retired' WHERE id = @id;

-- name: PromoteIndex :exec
UPDATE indexes SET state = 'live' WHERE id = @id AND state = 'building';

-- name: RetireIndexes :exec
UPDATE indexes SET state = 'retired' WHERE community_id = @community_id AND state <> 'retired';

-- name: ClaimRetiredIndex :one
SELECT id FROM indexes WHERE state = 'retired' LIMIT 1 FOR UPDATE SKIP LOCKED;

-- name: DeleteIndex :exec
DELETE FROM indexes WHERE id = @id;

-- A session lock: it needs no transaction, and is released if the replica dies.
-- name: TryLockCommunity :one
SELECT pg_try_advisory_lock(hashtextextended('hamlet index ' || @community_id::text, 0));

-- name: UnlockCommunities :exec
SELECT pg_advisory_unlock_all();

-- Serialises writers of the network's index, so that its numbers commit in order.
-- name: LockNetwork :exec
SELECT pg_advisory_xact_lock(hashtextextended('hamlet network', 0));
