-- name: InsertCategory :exec
INSERT INTO categories (id, community_id, slug, name, description) VALUES (@id, @community_id, @slug, @name, @description);

-- name: CountCategories :one
SELECT count(*) FROM categories WHERE community_id = @community_id;

-- name: ListCategories :many
SELECT sqlc.embed(c), ARRAY(
    SELECT g.slug FROM category_groups cg JOIN groups g ON g.id = cg.group_id WHERE cg.category_id = c.id ORDER BY g.slug
)::text[] AS groups
FROM categories c
WHERE c.community_id = @community_id AND c.id = ANY(@ids::uuid[])
ORDER BY c.created_at, c.id;

-- name: RestrictCategory :execrows
INSERT INTO category_groups (community_id, category_id, group_id)
SELECT g.community_id, @category_id, g.id FROM groups g WHERE g.community_id = @community_id AND g.slug = ANY(@groups::text[]);
