-- name: ListNotifications :many
SELECT sqlc.embed(n), a.kind AS actor_kind, a.label AS actor_label, a.owner_id AS actor_owner_id
FROM visible_notifications n LEFT JOIN actors a ON a.id = n.actor_id
WHERE n.user_id = @user_id AND n.read = @read AND n.id < @before
ORDER BY n.id DESC LIMIT @row_limit;

-- name: CountUnread :one
SELECT count_unread(@user_id, @at_most);

-- name: MarkAllRead :exec
UPDATE notifications SET read = true WHERE user_id = @user_id AND NOT read;

-- name: MarkRead :exec
UPDATE notifications SET read = true WHERE user_id = @user_id AND NOT read AND id = ANY(@ids::uuid[]);

-- name: MarkPageRead :exec
UPDATE notifications n SET read = true FROM notices x
WHERE x.page_id = @page_id AND n.notice_id = x.id AND n.user_id = @user_id AND NOT n.read;

-- name: ListPagesWithNews :many
SELECT DISTINCT page_id FROM visible_notifications WHERE user_id = @user_id AND NOT read AND page_id = ANY(@page_ids::uuid[]);
