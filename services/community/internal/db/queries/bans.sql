-- name: PutBan :exec
INSERT INTO bans (community_id, user_id, reason, until, banned_by) VALUES (@community_id, @user_id, @reason, @until, @banned_by)
ON CONFLICT (community_id, user_id) DO UPDATE
SET reason = excluded.reason, until = excluded.until, banned_by = excluded.banned_by, created_at = now();

-- name: GetBan :one
SELECT sqlc.embed(b), a.name FROM current_bans b JOIN actors a ON a.id = b.user_id
WHERE b.community_id = @community_id AND b.user_id = @user_id;

-- name: ListBans :many
SELECT sqlc.embed(b), a.name FROM current_bans b JOIN actors a ON a.id = b.user_id
WHERE b.community_id = @community_id AND b.user_id > @after
ORDER BY b.user_id LIMIT @row_limit;

-- name: DeleteBan :exec
DELETE FROM bans WHERE community_id = @community_id AND user_id = @user_id;
