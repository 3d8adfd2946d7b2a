-- name: InsertInvite :one
INSERT INTO invites (id, community_id, hash, role, created_by, expires_at)
VALUES (@id, @community_id, @hash, @role, @created_by, @expires_at)
RETURNING *;

-- name: ListInvites :many
SELECT * FROM invites
WHERE community_id = @community_id AND used_by IS NULL AND expires_at > now() AND id > @after
ORDER BY id LIMIT @row_limit;

-- name: GetInvite :one
SELECT * FROM invites WHERE community_id = @community_id AND id = @id AND used_by IS NULL AND expires_at > now();

-- The inviter's role is null if they have left, are banned or have been deactivated.
-- name: FindInvite :one
SELECT sqlc.embed(i), sqlc.embed(c), m.role AS inviter_role
FROM invites i
JOIN communities c ON c.id = i.community_id
JOIN users u ON u.id = i.created_by
LEFT JOIN members m ON m.community_id = c.id AND m.user_id = u.id AND u.deactivated_at IS NULL
    AND NOT EXISTS (SELECT FROM current_bans b WHERE b.community_id = c.id AND b.user_id = u.id)
WHERE i.hash = @hash AND i.expires_at > now();

-- name: UseInvite :exec
UPDATE invites SET used_by = @user_id::uuid WHERE community_id = @community_id AND id = @id;

-- name: DeleteInvite :exec
DELETE FROM invites WHERE community_id = @community_id AND id = @id;

-- name: PruneInvites :exec
DELETE FROM invites WHERE expires_at < now();
