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

-- name: UpdateCategory :exec
UPDATE categories SET name = @name, description = @description WHERE community_id = @community_id AND id = @id;

-- name: OpenCategory :exec
DELETE FROM category_groups WHERE community_id = @community_id AND category_id = @category_id;

-- name: CategoryHasContent :one
SELECT (EXISTS (SELECT FROM topics t WHERE t.community_id = @community_id AND t.category_id = @id AND t.deleted_at IS NULL)
    OR EXISTS (SELECT FROM articles r WHERE r.community_id = @community_id AND r.category_id = @id AND r.deleted_at IS NULL))::boolean;

-- Its deleted topics, which nobody sees, move to any other category.
-- name: DeleteCategory :exec
WITH rehomed_topics AS (
    UPDATE topics t SET category_id = (SELECT o.id FROM categories o WHERE o.community_id = @community_id AND o.id <> @id LIMIT 1)
    WHERE t.community_id = @community_id AND t.category_id = @id),
rehomed_articles AS (UPDATE articles r SET category_id = NULL WHERE r.community_id = @community_id AND r.category_id = @id)
DELETE FROM categories c WHERE c.community_id = @community_id AND c.id = @id;

-- name: ListCategoryRestrictions :many
SELECT c.slug, EXISTS (SELECT FROM category_groups cg WHERE cg.category_id = c.id) AS restricted
FROM categories c WHERE c.community_id = @community_id;
