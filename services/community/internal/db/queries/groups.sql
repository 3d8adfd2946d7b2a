-- name: InsertGroup :one
INSERT INTO groups (id, community_id, slug, name, provider_groups)
VALUES (@id, @community_id, @slug, @name, coalesce(@provider_groups::text[], '{}')) RETURNING *;

-- name: GetGroup :one
SELECT * FROM groups WHERE community_id = @community_id AND @slug_or_id::text IN (slug, id::text) ORDER BY id LIMIT 1;

-- name: ListGroups :many
SELECT * FROM groups WHERE community_id = @community_id AND slug > @after ORDER BY slug LIMIT @row_limit;

-- name: UpdateGroup :exec
UPDATE groups SET name = @name, provider_groups = @provider_groups WHERE community_id = @community_id AND id = @id;

-- name: ListCategoriesOfGroup :many
SELECT c.slug FROM category_groups cg JOIN categories c ON c.id = cg.category_id
WHERE cg.community_id = @community_id AND cg.group_id = @group_id ORDER BY c.slug;

-- name: DeleteGroup :exec
DELETE FROM groups WHERE community_id = @community_id AND id = @id;

-- name: InsertGroupMember :execrows
INSERT INTO group_members (community_id, group_id, actor_id) VALUES (@community_id, @group_id, @actor_id) ON CONFLICT DO NOTHING;

-- name: ListGroupMembers :many
SELECT sqlc.embed(a), bool_and(listed.from_provider)::boolean AS from_provider
FROM (
    SELECT gm.actor_id, false AS from_provider FROM group_members gm WHERE gm.community_id = @community_id AND gm.group_id = @group_id
    UNION ALL
    SELECT m.user_id, true FROM members m JOIN users u ON u.id = m.user_id
    WHERE m.community_id = @community_id AND cardinality(@provider_groups::text[]) > 0 AND u.provider_groups && @provider_groups::text[]
) AS listed JOIN actors a ON a.id = listed.actor_id
WHERE a.id > @after
GROUP BY a.id ORDER BY a.id LIMIT @row_limit;

-- name: IsInProviderGroups :one
SELECT EXISTS (
    SELECT FROM members m JOIN users u ON u.id = m.user_id
    WHERE m.community_id = @community_id AND m.user_id = @user_id AND u.provider_groups && @provider_groups::text[]);

-- name: DeleteGroupMember :one
DELETE FROM group_members WHERE community_id = @community_id AND group_id = @group_id AND actor_id = @actor_id RETURNING actor_id;

-- name: LeaveAllGroups :exec
DELETE FROM group_members WHERE community_id = @community_id AND actor_id = @actor_id;
