-- The present text counts as the newest revision, and has the greatest id so that it comes first of its date.
-- name: ListRevisions :many
SELECT x.id, x.title, x.content, x.written_at, a.label AS writer FROM (
    SELECT v.id, v.title, v.content, v.writer_id, v.written_at FROM revisions v WHERE v.post_id = @post_id
    UNION ALL
    SELECT 'ffffffff-ffff-ffff-ffff-ffffffffffff', coalesce(t.title, ''), p.content,
           CASE WHEN p.edited_at IS NULL THEN p.author_id ELSE p.edited_by END, coalesce(p.edited_at, p.created_at)
    FROM posts p LEFT JOIN topics t ON t.id = p.id WHERE p.id = @post_id
    UNION ALL
    SELECT 'ffffffff-ffff-ffff-ffff-ffffffffffff', r.title, r.content,
           CASE WHEN r.updated_at = r.created_at THEN r.author_id ELSE r.edited_by END, r.updated_at
    FROM articles r WHERE r.id = @post_id
) AS x LEFT JOIN actors a ON a.id = x.writer_id
WHERE (x.written_at, x.id) < (@before::timestamptz, @before_id::uuid)
ORDER BY x.written_at DESC, x.id DESC LIMIT @row_limit;

-- name: ImportRevision :batchexec
INSERT INTO revisions (community_id, post_id, title, content, writer_id, written_at)
SELECT @community_id, @post_id, @title, @content, sqlc.narg(writer_id), @written_at
WHERE coalesce((SELECT p.deleted_at IS NULL FROM posts p WHERE p.id = @post_id), (SELECT r.deleted_at IS NULL FROM articles r WHERE r.id = @post_id))
ON CONFLICT DO NOTHING;
