-- name: PutBan :exec
INSERT INTO bans (community_id, user_id, reason, until, banned_by) VALUES (@community_id, @user_id, @reason, @until, @banned_by)
ON CONFLICT (community_id, user_id) DO UPDATE
SET reason = excluded.reason, until = excluded.until, banned_by = excluded.banned_by, created_at = now();

-- name: GetBan :one
SELECT sqlc.embed(b), a.name, moderator.name AS banned_by_name
FROM current_bans b JOIN actors a ON a.id = b.user_id JOIN actors moderator ON moderator.id = b.banned_by
WHERE b.community_id = @community_id AND b.user_id = @user_id;

-- name: ListBans :many
SELECT sqlc.embed(b), a.name, moderator.name AS banned_by_name
FROM current_bans b JOIN actors a ON a.id = b.user_id JOIN actors moderator ON moderator.id = b.banned_by
WHERE b.community_id = @community_id AND b.user_id > @after
ORDER BY b.user_id LIMIT @row_limit;

-- name: DeleteBan :exec
DELETE FROM bans WHERE community_id = @community_id AND user_id = @user_id;

-- A ban blocks renaming only if that community shows the person's name. Otherwise any moderator could freeze anyone's name.
-- name: IsBannedWhereNamed :one
SELECT EXISTS (
    SELECT FROM current_bans b WHERE b.user_id = @user_id AND (
        EXISTS (SELECT FROM members m WHERE m.community_id = b.community_id AND m.user_id = b.user_id)
        OR EXISTS (SELECT FROM posts p WHERE p.community_id = b.community_id AND p.deleted_at IS NULL AND p.author_id IN (
            SELECT a.id FROM actors a WHERE a.id = b.user_id OR a.owner_id = b.user_id))));
