-- It is idempotent, for the entries that are made from other services' events.
-- name: InsertAuditEntry :exec
INSERT INTO audit_entries (
    id, community_id, action, target_id, details, actor_id, actor_kind, actor_name,
    key_id, transport, request_id, follows_request_id, approved_by_id, approved_by_name, created_at)
VALUES (
    @id, @community_id, @action, @target_id, @details, @actor_id, @actor_kind, @actor_name,
    @key_id, @transport, @request_id, @follows_request_id, @approved_by_id, @approved_by_name, @created_at)
ON CONFLICT (id) DO NOTHING;

-- name: KeepCommunity :one
SELECT id FROM communities WHERE id = @id FOR KEY SHARE;

-- name: ListAuditEntries :many
SELECT * FROM audit_entries
WHERE (community_id = sqlc.narg(community_id) OR sqlc.narg(community_id) IS NULL AND community_id IS NULL)
  AND (created_at, id) < (@before::timestamptz, @before_id::uuid)
  AND (sqlc.narg(request_id)::text IS NULL OR request_id = sqlc.narg(request_id) OR follows_request_id = sqlc.narg(request_id))
  AND (sqlc.narg(actor_id)::uuid IS NULL OR actor_id = sqlc.narg(actor_id))
  AND (sqlc.narg(key_id)::uuid IS NULL OR key_id = sqlc.narg(key_id))
  AND (sqlc.narg(target_id)::uuid IS NULL OR target_id = sqlc.narg(target_id))
  AND (sqlc.narg(transport)::text IS NULL OR transport = sqlc.narg(transport))
  AND (sqlc.narg(action)::text IS NULL OR sqlc.narg(action) IN (action, split_part(action, '.', 1)))
  AND (sqlc.narg(since)::timestamptz IS NULL OR created_at >= sqlc.narg(since))
  AND (sqlc.narg(until)::timestamptz IS NULL OR created_at < sqlc.narg(until))
ORDER BY created_at DESC, id DESC LIMIT @row_limit;
