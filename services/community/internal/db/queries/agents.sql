-- name: InsertAgent :exec
INSERT INTO agents (id, community_id, role, scopes, auto_approve) VALUES (@id, @community_id, @role, @scopes, @auto_approve);

-- name: GetAgent :one
SELECT sqlc.embed(g), sqlc.embed(a) FROM agents g JOIN actors a ON a.id = g.id
WHERE g.community_id = @community_id AND g.id = @id;

-- name: ListAgents :many
SELECT sqlc.embed(g), sqlc.embed(a) FROM agents g JOIN actors a ON a.id = g.id
WHERE g.community_id = @community_id AND g.id > @after
ORDER BY g.id LIMIT @row_limit;

-- name: UpdateAgent :exec
UPDATE agents SET role = @role, scopes = @scopes, auto_approve = @auto_approve, disabled = @disabled
WHERE community_id = @community_id AND id = @id;

-- name: RenameActor :exec
UPDATE actors SET name = @name WHERE id = @id;

-- name: DeleteAgent :exec
DELETE FROM agents WHERE community_id = @community_id AND id = @id;
