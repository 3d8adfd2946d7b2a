-- name: InsertInvite :one
INSERT INTO invites (id, community_id, hash, role, created_by, expires_at, email)
VALUES (@id, @community_id, @hash, @role, @created_by, @expires_at, @email)
RETURNING *;

-- name: ListInvites :many
SELECT sqlc.embed(i), m.role AS inviter_role
FROM invites i LEFT JOIN acting_members m ON m.community_id = i.community_id AND m.user_id = i.created_by
WHERE i.community_id = @community_id AND i.used_by IS NULL AND i.expires_at > now() AND i.id > @after
ORDER BY i.id LIMIT @row_limit;

-- name: GetInvite :one
SELECT sqlc.embed(i), m.role AS inviter_role
FROM invites i LEFT JOIN acting_members m ON m.community_id = i.community_id AND m.user_id = i.created_by
WHERE i.community_id = @community_id AND i.id = @id AND i.used_by IS NULL AND i.expires_at > now();

-- name: FindInvite :one
SELECT sqlc.embed(i), sqlc.embed(c), m.role AS inviter_role
FROM invites i
JOIN communities c ON c.id = i.community_id
LEFT JOIN acting_members m ON m.community_id = i.community_id AND m.user_id = i.created_by
WHERE i.hash = @hash AND i.expires_at > now();

-- name: UseInvite :exec
UPDATE invites SET used_by = @user_id::uuid WHERE community_id = @community_id AND id = @id;

-- name: DeleteInvite :exec
DELETE FROM invites WHERE community_id = @community_id AND id = @id;

-- name: PruneInvites :exec
DELETE FROM invites WHERE expires_at < now();
