-- name: LockCommunity :exec
SELECT pg_advisory_xact_lock(hashtextextended('webhooks of ' || @community_id::text, 0));

-- name: CountEndpoints :one
SELECT count(*) FROM endpoints WHERE community_id = @community_id;

-- name: InsertEndpoint :one
INSERT INTO endpoints (id, community_id, community_slug, url, description, events, categories, format, created_at)
VALUES (@id, @community_id, @community_slug, @url, @description, @events, @categories, @format, @created_at)
RETURNING *;

-- name: GetEndpoint :one
SELECT * FROM endpoints WHERE community_id = @community_id AND id = @id;

-- name: LockEndpoint :one
SELECT * FROM endpoints WHERE community_id = @community_id AND id = @id FOR NO KEY UPDATE;

-- name: ListEndpoints :many
SELECT * FROM endpoints WHERE community_id = @community_id AND id > @after ORDER BY id LIMIT @row_limit;

-- name: CountBacklog :one
SELECT (SELECT count(*) FROM deliveries p WHERE p.endpoint_id = @endpoint_id AND p.due_at IS NOT NULL)::integer AS pending,
       (SELECT count(*) FROM deliveries r WHERE r.endpoint_id = @endpoint_id AND r.due_at IS NOT NULL AND r.failures > 0)::integer AS retrying,
       (SELECT count(*) FROM deliveries f WHERE f.endpoint_id = @endpoint_id AND f.status = 'failed')::integer AS failed;

-- name: SaveEndpoint :exec
UPDATE endpoints SET
    url = @url, description = @description, events = @events, categories = @categories, format = @format,
    status = @status, disabled_reason = @disabled_reason, failing_since = @failing_since, not_before = @not_before
WHERE community_id = @community_id AND id = @id;

-- name: DeleteEndpoint :exec
DELETE FROM endpoints WHERE community_id = @community_id AND id = @id;

-- name: DeleteCommunity :exec
WITH seen AS (DELETE FROM seen_events s WHERE s.community_id = @community_id)
DELETE FROM endpoints e WHERE e.community_id = @community_id;

-- name: AddSecret :exec
WITH replaced AS (UPDATE secrets old SET expires_at = now() + interval '24 hours' WHERE old.endpoint_id = @endpoint_id AND old.expires_at IS NULL)
INSERT INTO secrets (endpoint_id, sealed) VALUES (@endpoint_id, @sealed);

-- name: CountLiveSecrets :one
SELECT count(*) FROM secrets WHERE endpoint_id = @endpoint_id AND (expires_at IS NULL OR expires_at > now());

-- name: PruneSecrets :exec
DELETE FROM secrets WHERE expires_at < now();
