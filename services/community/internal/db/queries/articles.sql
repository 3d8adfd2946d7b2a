-- name: InsertArticle :exec
INSERT INTO articles (id, community_id, category_id, author_id, slug, title, content, tags, version)
VALUES (@id, @community_id, @category_id, @author_id, @slug, @title, @content, @tags, @version);

-- name: GetArticle :one
SELECT sqlc.embed(r), a.label AS author, a.kind AS author_kind,
       coalesce((SELECT w.version FROM withdrawals w WHERE w.id = r.id), 0)::bigint AS edited_in
FROM articles r JOIN actors a ON a.id = r.author_id
WHERE r.community_id = @community_id AND r.deleted_at IS NULL
  AND (r.category_id IS NULL OR r.category_id = ANY(@category_ids::uuid[]))
  AND r.id = coalesce(sqlc.narg(id)::uuid, (SELECT s.id FROM articles s WHERE s.community_id = @community_id AND s.slug = @slug));

-- name: ListArticles :many
SELECT r.id, r.category_id, r.author_id, r.slug, r.title, r.tags, r.created_at, r.updated_at, a.label AS author,
       coalesce((SELECT w.version FROM withdrawals w WHERE w.id = r.id), 0)::bigint AS edited_in
FROM articles r JOIN actors a ON a.id = r.author_id
WHERE r.community_id = @community_id AND r.deleted_at IS NULL AND r.slug > @after
  AND (r.category_id = ANY(@category_ids::uuid[]) OR r.category_id IS NULL AND @uncategorised::boolean)
  AND (@tag::text = '' OR r.tags @> ARRAY[@tag::text])
ORDER BY r.slug LIMIT @row_limit;

-- Only new text counts as an edit.
-- name: UpdateArticle :exec
UPDATE articles SET title = @title, content = @content, category_id = @category_id, tags = @tags, version = @version,
    updated_at = CASE WHEN (title, content) = (@title, @content) THEN updated_at ELSE clock_timestamp() END,
    edited_by = CASE WHEN (title, content) = (@title, @content) THEN edited_by ELSE @editor_id::uuid END
WHERE community_id = @community_id AND id = @id;

-- name: DeleteArticle :exec
-- The category stays, since it decides who hears of the article's flags.
UPDATE articles SET title = '', content = '', tags = '{}', deleted_at = now(), version = @version
WHERE community_id = @community_id AND id = @id;
