-- name: InsertArticle :exec
INSERT INTO articles (id, community_id, category_id, author_id, slug, title, content, version)
VALUES (@id, @community_id, @category_id, @author_id, @slug, @title, @content, @version);

-- name: GetArticle :one
SELECT sqlc.embed(r), a.label AS author, a.kind AS author_kind,
       coalesce((SELECT w.version FROM withdrawals w WHERE w.id = r.id), 0)::bigint AS edited_in
FROM articles r JOIN actors a ON a.id = r.author_id
WHERE r.community_id = @community_id AND r.deleted_at IS NULL
  AND (r.category_id IS NULL OR r.category_id = ANY(@category_ids::uuid[]))
  AND r.id = coalesce(sqlc.narg(id)::uuid, (SELECT s.id FROM articles s WHERE s.community_id = @community_id AND s.slug = @slug));

-- name: ListArticles :many
SELECT r.id, r.category_id, r.author_id, r.slug, r.title, r.created_at, r.updated_at, a.label AS author,
       coalesce((SELECT w.version FROM withdrawals w WHERE w.id = r.id), 0)::bigint AS edited_in
FROM articles r JOIN actors a ON a.id = r.author_id
WHERE r.community_id = @community_id AND r.deleted_at IS NULL AND r.slug > @after
  AND (r.category_id = ANY(@category_ids::uuid[]) OR r.category_id IS NULL AND @uncategorised::boolean)
ORDER BY r.slug LIMIT @row_limit;

-- name: UpdateArticle :exec
UPDATE articles SET title = @title, content = @content, category_id = @category_id,
    updated_at = clock_timestamp(), edited_by = @editor_id::uuid, version = @version
WHERE community_id = @community_id AND id = @id;

-- name: DeleteArticle :exec
-- The category stays, since it decides who hears of the article's flags.
UPDATE articles SET title = '', content = '', deleted_at = now(), version = @version
WHERE community_id = @community_id AND id = @id;
