-- It includes rows whose quoted_ids have not been computed yet.
-- name: LockDeliveriesQuoting :many
SELECT id, body, quoted_ids FROM deliveries
WHERE community_id = @community_id AND (quoted_ids && @ids::uuid[] OR quoted_ids IS NULL) AND id > @after
ORDER BY id LIMIT 100 FOR NO KEY UPDATE;

-- A response may echo the request, so responses are erased too.
-- name: SaveErasedBody :exec
WITH responses AS (UPDATE attempts a SET response = '' WHERE a.delivery_id = @id)
UPDATE deliveries d SET body = @body WHERE d.id = @id;

-- name: SetQuotedIDs :exec
UPDATE deliveries SET quoted_ids = @quoted_ids WHERE id = @id;

-- name: LockDeliveriesHaving :many
SELECT d.id, d.body FROM deliveries d
WHERE d.community_id = coalesce(sqlc.narg(community_id), d.community_id) AND d.id > @after
  AND EXISTS (SELECT FROM unnest(@needles::bytea[]) AS needle WHERE position(needle IN d.body) > 0)
ORDER BY d.id LIMIT 100 FOR NO KEY UPDATE;
