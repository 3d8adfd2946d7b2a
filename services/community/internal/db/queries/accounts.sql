-- name: InsertActor :exec
INSERT INTO actors (id, kind, community_id, name) VALUES (@id, @kind, @community_id, @name);

-- name: InsertUser :exec
INSERT INTO users (id, email, email_verified, password_hash) VALUES (@id, @email, @email_verified, @password_hash);

-- name: GetUser :one
SELECT sqlc.embed(u), sqlc.embed(a) FROM users u JOIN actors a ON a.id = u.id WHERE u.id = @id;

-- name: FindUserByEmail :one
SELECT * FROM users WHERE email = @email AND email <> '';

-- name: LockUser :one
SELECT * FROM users WHERE id = @id FOR NO KEY UPDATE;

-- It locks the identity too, and so does not find one that was disconnected while it waited.
-- name: LockUserByIdentity :one
SELECT u.* FROM users u JOIN identities i ON i.user_id = u.id WHERE i.issuer = @issuer AND i.subject = @subject FOR NO KEY UPDATE;

-- name: SetEmailIfFree :execrows
UPDATE users u SET email = @email, email_verified = true
WHERE u.id = @id AND NOT EXISTS (SELECT FROM users other WHERE other.email = @email AND other.email <> '');

-- name: HasIdentity :one
SELECT EXISTS (SELECT FROM identities WHERE user_id = @user_id AND issuer = @issuer);

-- name: InsertIdentity :exec
INSERT INTO identities (issuer, subject, user_id) VALUES (@issuer, @subject, @user_id);

-- name: SetPassword :exec
UPDATE users SET password_hash = @password_hash WHERE id = @id;

-- Reactivating an account deletes its keys, in case one was being issued while it was deactivated.
-- name: SetUserStatus :exec
WITH leftovers AS (
    DELETE FROM keys k USING users was WHERE was.id = @id AND was.deactivated_at IS NOT NULL AND k.actor_id = was.id)
UPDATE users u SET operator = @operator, deactivated_at = CASE WHEN @deactivated::boolean THEN coalesce(u.deactivated_at, now()) END
WHERE u.id = @id;

-- name: LockOperators :many
SELECT id FROM users WHERE operator AND deactivated_at IS NULL ORDER BY id FOR NO KEY UPDATE;

-- name: ListUsers :many
SELECT sqlc.embed(u), sqlc.embed(a) FROM users u JOIN actors a ON a.id = u.id
WHERE u.id > @after AND (sqlc.narg(email)::text IS NULL OR u.email = sqlc.narg(email))
  AND (a.name ~ @pattern::text OR u.email ~ @pattern::text)
ORDER BY u.id LIMIT @row_limit;

-- Locking the communities in order of id prevents a deadlock between two renames.
-- name: RaiseVersionsOfAuthor :many
UPDATE content_versions v SET version = v.version + 1
FROM (
    SELECT v.community_id FROM content_versions v
    WHERE v.community_id IN (
        SELECT p.community_id FROM posts p WHERE p.author_id = @author_id
        UNION SELECT r.community_id FROM articles r WHERE r.author_id = @author_id
        UNION SELECT a.community_id FROM actors a WHERE a.owner_id = @author_id)
    ORDER BY v.community_id FOR UPDATE
) AS written
WHERE v.community_id = written.community_id
RETURNING v.community_id, v.version;

-- name: DeleteIdentities :exec
WITH claims AS (UPDATE users u SET provider_groups = '{}' WHERE u.id = @user_id)
DELETE FROM identities WHERE user_id = @user_id;

-- name: SetProviderGroups :one
UPDATE users u SET provider_groups = @provider_groups, provider_groups_read_at = now()
FROM users was WHERE u.id = @id AND was.id = u.id
RETURNING (was.provider_groups <> u.provider_groups)::boolean AS changed;

-- Keys and passwords would otherwise keep a group for ever after the provider took it away.
-- name: PruneProviderGroups :exec
UPDATE users SET provider_groups = '{}' WHERE provider_groups <> '{}' AND provider_groups_read_at < now() - interval '30 days';

-- name: RecordSignOut :exec
UPDATE users SET signed_out_at = now() WHERE id = @id;

-- Every page runs it, so it counts only as far as the header shows.
-- name: GetMe :one
SELECT sqlc.embed(u), sqlc.embed(a), count_unread(u.id, 21) AS unread
FROM users u JOIN actors a ON a.id = u.id WHERE u.id = @id;

-- name: SetVerifiedEmail :exec
UPDATE users SET email = @email, email_verified = true WHERE id = @id;

-- name: SetPreferences :exec
UPDATE users SET handle = @handle, mail = @mail WHERE id = @id;

-- name: LockUserByUnsubscribeToken :one
SELECT * FROM users WHERE unsubscribe_token = @token FOR NO KEY UPDATE;
