-- A flag is a duplicate only if its reason, its details and the flagged text are all the same.
-- name: ListOwnOpenFlags :many
SELECT id, (reason = @reason AND details = @details AND title = @title AND content = @content)::boolean AS is_same FROM flags
WHERE community_id = @community_id AND reporter_id = @reporter_id AND target_id = @target_id AND status = 'open';

-- name: InsertFlag :exec
INSERT INTO flags (id, community_id, reporter_id, target_type, target_id, author_id, title, content, reason, details)
VALUES (@id, @community_id, @reporter_id, @target_type, @target_id, @author_id, @title, @content, @reason, @details);

-- name: ListOpenFlagIDs :many
SELECT id FROM flags WHERE community_id = @community_id AND status = 'open' AND id > @after ORDER BY id LIMIT @row_limit;

-- name: ListNewestFlagIDs :many
SELECT id FROM flags
WHERE community_id = @community_id AND (sqlc.narg(status)::text IS NULL OR status = sqlc.narg(status)) AND id < @before
ORDER BY id DESC LIMIT @row_limit;

-- name: CountOpenFlags :one
SELECT count(*)::integer FROM flags WHERE community_id = @community_id AND status = 'open';

-- name: ListFlagsByID :many
SELECT sqlc.embed(f), reporter.label AS reporter, resolver.label AS resolver,
       author.label AS author, t.id AS topic_id, t.slug, r.slug AS article_slug,
       coalesce(nullif(f.title, ''), t.title, r.title, '')::text AS title,
       (f.target_type <> 'user' AND p.id IS NULL AND r.id IS NULL AND m.id IS NULL)::boolean AS deleted,
       coalesce(coalesce(p.edited_at, r.updated_at) > f.created_at, false)::boolean AS edited,
       coalesce(nullif(f.content, ''), p.content, r.content, m.content, '')::text AS content
FROM flags f
JOIN actors reporter ON reporter.id = f.reporter_id
LEFT JOIN actors resolver ON resolver.id = f.resolved_by
LEFT JOIN posts p ON f.target_type IN ('post', 'topic') AND p.id = f.target_id AND p.deleted_at IS NULL
LEFT JOIN topics t ON t.id = p.topic_id
LEFT JOIN articles r ON f.target_type = 'article' AND r.id = f.target_id AND r.deleted_at IS NULL
LEFT JOIN messages m ON f.target_type = 'message' AND m.id = f.target_id
JOIN actors author ON author.id = f.author_id
WHERE f.community_id = @community_id AND f.id = ANY(@ids::uuid[])
ORDER BY array_position(@ids::uuid[], f.id);

-- name: ResolveFlag :exec
UPDATE flags SET status = 'resolved', title = '', content = '', note = @note, resolved_by = @resolved_by::uuid, resolved_at = now()
WHERE community_id = @community_id AND id = @id;

-- name: GetCategoryOfFlagged :one
SELECT c.slug FROM categories c
WHERE c.community_id = @community_id AND c.id IN (
    SELECT t.category_id FROM posts p JOIN topics t ON t.id = p.topic_id WHERE p.id = @id
    UNION ALL
    SELECT r.category_id FROM articles r WHERE r.id = @id);
