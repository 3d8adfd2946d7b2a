-- name: InsertGroup :one
INSERT INTO groups (id, community_id, slug, name) VALUES (@id, @community_id, @slug, @name) RETURNING *;

-- name: GetGroup :one
SELECT * FROM groups WHERE community_id = @community_id AND @slug_or_id::text IN (slug, id::text) ORDER BY id LIMIT 1;

-- name: ListGroups :many
SELECT * FROM groups WHERE community_id = @community_id AND slug > @after ORDER BY slug LIMIT @row_limit;

-- name: RenameGroup :exec
UPDATE groups SET name = @name WHERE community_id = @community_id AND id = @id;

-- name: ListCategoriesOfGroup :many
SELECT c.slug FROM category_groups cg JOIN categories c ON c.id = cg.category_id
WHERE cg.community_id = @community_id AND cg.group_id = @group_id ORDER BY c.slug;

-- name: DeleteGroup :exec
DELETE FROM groups WHERE community_id = @community_id AND id = @id;

-- name: InsertGroupMember :execrows
INSERT INTO group_members (community_id, group_id, actor_id) VALUES (@community_id, @group_id, @actor_id) ON CONFLICT DO NOTHING;

-- name: ListGroupMembers :many
SELECT a.* FROM group_members gm JOIN actors a ON a.id = gm.actor_id
WHERE gm.community_id = @community_id AND gm.group_id = @group_id AND gm.actor_id > @after
ORDER BY gm.actor_id LIMIT @row_limit;

-- name: DeleteGroupMember :one
DELETE FROM group_members WHERE community_id = @community_id AND group_id = @group_id AND actor_id = @actor_id RETURNING actor_id;

-- name: LeaveAllGroups :exec
DELETE FROM group_members WHERE community_id = @community_id AND actor_id = @actor_id;
