-- It is idempotent, for the entries that are made from other services' events.
-- name: InsertAuditEntry :exec
INSERT INTO audit_entries (
    id, community_id, action, target_id, details, actor_id, actor_kind, actor_name,
    key_id, transport, request_id, follows_request_id, approved_by_id, approved_by_name, created_at)
VALUES (
    @id, @community_id, @action, @target_id, @details, @actor_id, @actor_kind, @actor_name,
    @key_id, @transport, @request_id, @follows_request_id, @approved_by_id, @approved_by_name, @created_at)
ON CONFLICT (id) DO NOTHING;

-- name: LockCommunityShared :one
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

-- Names are looked up when the log is read, so that it keeps no text that a deletion must erase. A message has none.
-- name: NameAuditTargets :many
SELECT p.id, CASE WHEN p.id = t.id THEN 'topic' ELSE 'reply' END::text AS kind, t.title AS name, t.slug::text AS slug
FROM posts p JOIN topics t ON t.id = p.topic_id
WHERE same_community(p.community_id, sqlc.narg(community_id)::uuid) AND p.id = ANY(@ids::uuid[]) AND p.deleted_at IS NULL
UNION ALL
SELECT r.id, 'article', r.title, r.slug FROM articles r
WHERE same_community(r.community_id, sqlc.narg(community_id)::uuid) AND r.id = ANY(@ids::uuid[]) AND r.deleted_at IS NULL
UNION ALL
SELECT a.id, 'actor', a.label, '' FROM actors a
WHERE (a.community_id IS NULL OR same_community(a.community_id, sqlc.narg(community_id)::uuid)) AND a.id = ANY(@ids::uuid[])
UNION ALL
SELECT k.id, 'key', coalesce(nullif(k.name, ''), k.prefix), '' FROM keys k JOIN agents g ON g.id = k.actor_id
WHERE same_community(g.community_id, sqlc.narg(community_id)::uuid) AND k.id = ANY(@ids::uuid[])
UNION ALL
SELECT g.id, 'group', g.name, g.slug FROM groups g WHERE same_community(g.community_id, sqlc.narg(community_id)::uuid) AND g.id = ANY(@ids::uuid[])
UNION ALL
SELECT c.id, 'category', c.name, c.slug FROM categories c WHERE same_community(c.community_id, sqlc.narg(community_id)::uuid) AND c.id = ANY(@ids::uuid[])
UNION ALL
SELECT here.id, 'community', here.name, here.slug FROM communities here WHERE here.id = sqlc.narg(community_id)::uuid AND here.id = ANY(@ids::uuid[]);
