-- name: QueueAccountMail :exec
INSERT INTO mails (kind, user_id, address) VALUES (@kind, @user_id::uuid, @address) ON CONFLICT DO NOTHING;

-- name: QueueInvitation :exec
INSERT INTO mails (kind, invite_id, address) VALUES ('invitation', @invite_id::uuid, @address);

-- name: QueueNotificationMails :exec
INSERT INTO mails (kind, user_id)
SELECT DISTINCT 'notifications', n.user_id FROM notifications n
WHERE n.mail_at <= now() AND NOT EXISTS (SELECT FROM mails m WHERE m.user_id = n.user_id AND m.kind = 'notifications')
ORDER BY n.user_id
ON CONFLICT DO NOTHING;

-- name: HasDueMail :one
SELECT EXISTS (SELECT FROM mails WHERE due_at <= now());

-- Mail that someone is waiting for goes before notifications.
-- name: ClaimMail :one
UPDATE mails SET due_at = now() + @lease::interval
WHERE id = (SELECT m.id FROM mails m WHERE m.due_at <= now() ORDER BY m.kind = 'notifications', m.due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING *;

-- The wait grows with the mail's age, from two seconds to ten minutes, or to six hours if it bounced.
-- name: RetryMail :exec
UPDATE mails SET failures = failures + 1, last_error = @last_error, bounced = @bounced,
    due_at = now() + least(interval '2 seconds' + (now() - created_at) / 4,
                           CASE WHEN @bounced THEN interval '6 hours' ELSE interval '10 minutes' END)
WHERE id = @id;

-- name: FinishMail :exec
WITH handled AS (
    UPDATE notifications n SET mail_at = NULL, mailed_at = CASE WHEN n.notice_id = ANY(@mailed_ids::uuid[]) THEN now() END
    WHERE n.user_id = sqlc.narg(user_id) AND n.notice_id = ANY(@handled_ids::uuid[]))
DELETE FROM mails m WHERE m.id = @id;

-- name: ListNoticesToMail :many
SELECT notice_id FROM notifications WHERE user_id = @user_id AND mail_at IS NOT NULL;

-- A held write is left out if the person has an unread mail from the last hour about another of the same agent's.
-- Held writes come last, so that a burst of them does not crowd the rest out of a mail.
-- name: ListNotificationsToMail :many
SELECT sqlc.embed(n), a.kind AS actor_kind, a.label AS actor_label, a.owner_id AS actor_owner_id
FROM visible_notifications n LEFT JOIN actors a ON a.id = n.actor_id
WHERE n.user_id = @user_id AND NOT n.read AND n.notice_id = ANY(@notice_ids::uuid[])
  AND (n.type <> 'approval_requested' OR n.actor_id <> ALL(ARRAY(
      SELECT x.actor_id FROM notifications told JOIN notices x ON x.id = told.notice_id
      WHERE told.user_id = @user_id AND NOT told.read AND told.type = 'approval_requested' AND told.mailed_at > now() - interval '1 hour')))
ORDER BY n.type = 'approval_requested', n.id;

-- name: RescheduleNotifications :exec
UPDATE notifications SET mail_at = sqlc.narg(mail_at) WHERE user_id = @user_id AND mail_at IS NOT NULL;

-- name: ListWaitingMails :many
SELECT m.kind, coalesce(nullif(m.address, ''), u.email, '')::text AS address, m.created_at, m.due_at, m.failures, m.last_error
FROM mails m LEFT JOIN users u ON u.id = m.user_id
ORDER BY m.failures = 0, m.bounced, m.created_at LIMIT 50;

-- name: CountMails :one
SELECT count(*)::integer FROM mails;

-- name: OldestMailAge :one
SELECT coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8 FROM mails WHERE NOT bounced;

-- Notifications stay until they are read or pruned, and an invitation until it expires.
-- name: PruneMails :exec
DELETE FROM mails WHERE kind IN ('verification', 'password_reset', 'address_changed') AND created_at < now() - interval '7 days';

-- name: GetInviteToMail :one
SELECT i.role, i.expires_at, c.name AS community_name, a.name AS inviter
FROM invites i JOIN communities c ON c.id = i.community_id JOIN actors a ON a.id = i.created_by
WHERE i.id = @id AND i.used_by IS NULL AND i.expires_at > now();

-- name: SetInviteToken :exec
UPDATE invites SET hash = @hash WHERE id = @id;
