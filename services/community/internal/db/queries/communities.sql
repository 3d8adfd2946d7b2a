-- name: InsertCommunity :one
INSERT INTO communities (id, slug, name, description, visibility, network, auto_join, language, personal_agents, record_questions, secrets)
VALUES (@id, @slug, @name, @description, @visibility, @network, @auto_join, @language, @personal_agents, @record_questions, @secrets)
RETURNING *;

-- name: InsertContentVersion :exec
INSERT INTO content_versions (community_id) VALUES (@community_id);

-- name: GetCommunity :one
SELECT * FROM communities WHERE id = @id;

-- name: ListCommunities :many
SELECT sqlc.embed(c), m.role, (b.user_id IS NOT NULL)::boolean AS banned
FROM communities c
LEFT JOIN members m ON m.community_id = c.id AND m.user_id = sqlc.narg(user_id)
LEFT JOIN current_bans b ON b.community_id = c.id AND b.user_id = sqlc.narg(user_id)
WHERE c.slug > @after AND (
    c.visibility = 'public'
    OR b.user_id IS NULL AND (m.role IS NOT NULL OR c.auto_join AND sqlc.narg(user_id) IS NOT NULL))
ORDER BY c.slug LIMIT @row_limit;

-- name: UpdateCommunity :exec
UPDATE communities
SET name = @name, description = @description, visibility = @visibility, network = @network, auto_join = @auto_join, language = @language,
    personal_agents = @personal_agents, record_questions = @record_questions, secrets = @secrets
WHERE id = @id;

-- name: DeleteCommunity :exec
DELETE FROM communities WHERE id = @id;

-- name: DeleteAuditEntries :exec
DELETE FROM audit_entries WHERE community_id = @community_id::uuid;
