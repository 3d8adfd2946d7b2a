-- name: InsertAgentActor :exec
INSERT INTO actors (id, kind, community_id, name, owner_id, owner_name)
VALUES (@id, 'agent', @community_id, @name, sqlc.narg(owner_id), (SELECT o.name FROM actors o WHERE o.id = sqlc.narg(owner_id)));

-- name: InsertAgent :exec
INSERT INTO agents (id, community_id, role, scopes, auto_approve, client_id)
VALUES (@id, @community_id, @role, @scopes, @auto_approve, @client_id);

-- name: GetAgent :one
SELECT sqlc.embed(g), sqlc.embed(a) FROM agents g JOIN actors a ON a.id = g.id
WHERE g.community_id = @community_id AND g.id = @id;

-- name: FindAgentOfClient :one
SELECT sqlc.embed(g), sqlc.embed(a) FROM agents g JOIN actors a ON a.id = g.id
WHERE a.community_id = @community_id::uuid AND a.owner_id = @owner_id::uuid AND g.client_id = @client_id::text;

-- name: ListAgents :many
SELECT sqlc.embed(g), sqlc.embed(a) FROM agents g JOIN actors a ON a.id = g.id
WHERE g.community_id = @community_id AND g.id > @after
  AND (sqlc.narg(owner_id)::uuid IS NULL OR a.owner_id = sqlc.narg(owner_id))
  AND (sqlc.narg(personal)::boolean IS NULL OR (a.owner_id IS NOT NULL) = sqlc.narg(personal))
ORDER BY g.id LIMIT @row_limit;

-- With no community, it lists those in all of them.
-- name: ListAgentsOfOwner :many
SELECT a.id, a.name, c.id AS community_id, c.slug AS community_slug
FROM actors a JOIN agents g ON g.id = a.id JOIN communities c ON c.id = g.community_id
WHERE a.owner_id = @owner_id::uuid AND (sqlc.narg(community_id)::uuid IS NULL OR a.community_id = sqlc.narg(community_id))
ORDER BY a.id;

-- name: IsOwnerOf :one
SELECT EXISTS (SELECT FROM actors WHERE id = @id AND owner_id = @owner_id::uuid);

-- name: UpdateAgent :exec
UPDATE agents SET role = @role, scopes = @scopes, auto_approve = @auto_approve, disabled = @disabled, disabled_by_admin = @disabled_by_admin
WHERE community_id = @community_id AND id = @id;

-- name: RenameActor :exec
WITH owned AS (UPDATE actors o SET owner_name = @name WHERE o.owner_id = @id)
UPDATE actors a SET name = @name WHERE a.id = @id;

-- name: DeleteAgent :exec
DELETE FROM agents WHERE community_id = @community_id AND id = @id;
