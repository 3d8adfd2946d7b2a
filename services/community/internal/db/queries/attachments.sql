-- Uploading an image again gives its first id, and puts off its pruning.
-- name: PutAttachment :one
INSERT INTO attachments (community_id, id, uploader_id, content_type, data)
VALUES (@community_id, @id, sqlc.narg(uploader_id), @content_type, @data)
ON CONFLICT (community_id, uploader_id, hash) DO UPDATE SET uploaded_at = now()
RETURNING id;

-- name: HasAttachment :one
SELECT EXISTS (SELECT FROM attachments WHERE community_id = @community_id AND id = @id);

-- A tiny image counts as 16 KiB, which bounds their number.
-- name: MeasureAttachments :one
SELECT (SELECT coalesce(sum(greatest(a.bytes, 16384)), 0) FROM attachments a WHERE a.community_id = @community_id)::bigint AS all_bytes,
       (SELECT coalesce(sum(greatest(u.bytes, 16384)), 0) FROM unused_attachments u
        WHERE u.community_id = @community_id AND u.uploader_id = sqlc.narg(uploader_id))::bigint AS own_unused_bytes;

-- name: GetVisibleAttachment :one
SELECT a.content_type, a.bytes FROM attachments a
WHERE a.community_id = @community_id AND a.id = @id AND (@is_moderator::boolean OR a.uploader_id = sqlc.narg(principal_id) OR EXISTS (
    SELECT FROM shown_attachments s
    WHERE s.community_id = a.community_id AND s.attachment_id = a.id AND (s.category_id IS NULL OR s.category_id = ANY(@category_ids::uuid[]))));

-- name: ReadAttachment :one
SELECT substr(data, 1 + sqlc.arg(start)::integer, sqlc.arg(length)::integer)::bytea FROM attachments WHERE community_id = @community_id AND id = @id;

-- name: ImportAttachmentUse :batchexec
INSERT INTO attachment_uses (community_id, attachment_id, post_id, shown)
SELECT @community_id, @attachment_id::uuid, x.id, strpos(x.content, '/attachments/' || sqlc.arg(attachment_id)::uuid) > 0
FROM (SELECT p.id, p.content FROM posts p WHERE p.id = @post_id AND p.deleted_at IS NULL
      UNION ALL
      SELECT r.id, r.content FROM articles r WHERE r.id = @post_id AND r.deleted_at IS NULL) AS x
ON CONFLICT DO NOTHING;

-- A write may be held for two weeks, and its images must outlast that.
-- name: PruneAttachments :exec
DELETE FROM attachments a USING unused_attachments u
WHERE u.community_id = a.community_id AND u.id = a.id AND u.uploaded_at < now() - interval '16 days';
