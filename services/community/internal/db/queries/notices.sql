-- It returns the earlier notice if there is one, and no row if the post or the community has been deleted.
-- name: PutNotice :one
INSERT INTO notices (id, community_id, event, subject_id, page_id, actor_id, topic_id, category_id, title, requester_id, created_at)
SELECT @id, c.id, @event, @subject_id, @page_id, sqlc.narg(actor_id), sqlc.narg(topic_id),
       (SELECT o.id FROM categories o WHERE o.community_id = c.id AND o.slug = @category),
       @title, sqlc.narg(requester_id), @created_at
FROM communities c
WHERE c.id = @community_id AND NOT EXISTS (SELECT FROM posts p WHERE p.id = @subject_id AND p.deleted_at IS NOT NULL)
FOR KEY SHARE OF c
ON CONFLICT (subject_id, event) DO UPDATE SET created_at = notices.created_at
RETURNING id;

-- name: HasNotice :one
SELECT EXISTS (SELECT FROM notices WHERE subject_id = @subject_id AND event = ANY(@events::text[]));

-- name: IsFlagOpen :one
SELECT EXISTS (SELECT FROM flags WHERE community_id = @community_id AND id = @id AND status = 'open');

-- Someone who has been notified of this notice already is left out, so the first call for a person decides their type.
-- name: Notify :exec
INSERT INTO notifications (user_id, id, notice_id, type, mail_at)
SELECT u.id, @id, @notice_id, @type,
       CASE WHEN NOT u.email_verified THEN NULL
            WHEN u.mail = 'immediate' THEN sqlc.narg(immediate_at)::timestamptz
            WHEN u.mail = 'daily' THEN sqlc.narg(daily_at)::timestamptz END
FROM users u
WHERE u.id = ANY(@user_ids::uuid[]) AND u.deactivated_at IS NULL
ON CONFLICT DO NOTHING;

-- name: GetPrincipal :one
SELECT coalesce(owner_id, id)::uuid FROM actors WHERE id = @id;

-- name: ListModerators :many
SELECT user_id FROM acting_members WHERE community_id = @community_id AND role <> 'member';

-- name: ListMembersByHandle :many
SELECT u.id FROM users u, communities c
WHERE c.id = @community_id AND u.handle = ANY(@handles::text[])
  AND (c.auto_join OR EXISTS (SELECT FROM members m WHERE m.community_id = c.id AND m.user_id = u.id));

-- name: MarkNoticeRead :exec
UPDATE notifications n SET read = true FROM notices x
WHERE x.subject_id = @subject_id AND x.event = @event AND n.notice_id = x.id AND NOT n.read;

-- name: RetitleNotices :exec
UPDATE notices SET title = @title WHERE subject_id = @subject_id AND topic_id IS NULL;

-- name: DeleteNoticesOf :exec
DELETE FROM notices
WHERE same_community(community_id, @community_id) AND (subject_id = ANY(@ids::uuid[]) OR topic_id = ANY(@ids::uuid[]));

-- name: PruneNotices :execrows
DELETE FROM notices WHERE id IN (SELECT x.id FROM notices x WHERE x.created_at < now() - interval '90 days' LIMIT 20 FOR UPDATE SKIP LOCKED);

-- name: PutKeyNotice :exec
INSERT INTO notices (id, community_id, event, subject_id, page_id, title, requester_id, created_at)
VALUES (@id, sqlc.narg(community_id), 'key.revoked', @key_id, @key_id, @title, sqlc.narg(owner_id), now());
