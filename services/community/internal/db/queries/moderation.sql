-- name: UpdateTopic :exec
UPDATE topics SET title = @title, category_id = @category_id, tags = @tags, locked = @locked
WHERE community_id = @community_id AND id = @id;

-- name: DeleteTopic :exec
WITH its_posts AS (
    UPDATE posts p SET content = '', deleted_at = coalesce(p.deleted_at, now()), listed = false, version = @version
    WHERE p.community_id = @community_id AND p.topic_id = @id AND p.listed),
its_duplicates AS (UPDATE topics d SET duplicate_of = NULL WHERE d.duplicate_of = @id)
UPDATE topics t SET title = '', tags = '{}', solution_post_id = NULL, duplicate_of = NULL, reply_count = 0, deleted_at = now()
WHERE t.community_id = @community_id AND t.id = @id;

-- name: EditPost :exec
UPDATE posts SET content = @content, edited_at = clock_timestamp(), edited_by = @editor_id::uuid, version = @version
WHERE community_id = @community_id AND id = @id;

-- name: SetApprover :exec
UPDATE posts SET approved_by = @approved_by, edited_by_approver = @edited_by_approver WHERE community_id = @community_id AND id = @id;

-- name: MarkEdited :exec
UPDATE posts SET edited_at = clock_timestamp(), edited_by = @editor_id::uuid WHERE community_id = @community_id AND id = @id;

-- Without its latest reply, a topic was last active at the one before.
-- name: DeleteReply :exec
WITH deleted AS (
    UPDATE posts p SET content = '', deleted_at = now(), version = @version
    WHERE p.community_id = @community_id AND p.id = @id RETURNING p.id, p.topic_id, p.created_at)
UPDATE topics t SET
    reply_count = t.reply_count - 1,
    last_activity_at = CASE WHEN deleted.created_at < t.last_activity_at THEN t.last_activity_at ELSE (
        SELECT max(other.created_at) FROM posts other WHERE other.topic_id = t.id AND other.id <> deleted.id AND other.deleted_at IS NULL) END
FROM deleted WHERE t.id = deleted.topic_id;

-- UnlistReplies hides a deleted reply that has no replies, and then each deleted ancestor that is left with none.
-- name: UnlistReplies :exec
WITH RECURSIVE unneeded AS (
    SELECT p.id, p.parent_post_id FROM posts p
    WHERE p.community_id = @community_id AND p.id = @id
      AND NOT EXISTS (SELECT FROM posts child WHERE child.parent_post_id = p.id AND child.listed)
    UNION ALL
    SELECT p.id, p.parent_post_id FROM unneeded JOIN posts p ON p.id = unneeded.parent_post_id
    WHERE p.deleted_at IS NOT NULL
      AND NOT EXISTS (SELECT FROM posts child WHERE child.parent_post_id = p.id AND child.listed AND child.id <> unneeded.id)
)
UPDATE posts SET listed = false WHERE posts.id IN (SELECT unneeded.id FROM unneeded);
