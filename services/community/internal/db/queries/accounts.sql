-- name: InsertActor :exec
INSERT INTO actors (id, kind, community_id, name) VALUES (@id, @kind, @community_id, @name);

-- name: InsertUser :exec
INSERT INTO users (id, email, password_hash) VALUES (@id, @email, @password_hash);

-- name: GetUser :one
SELECT sqlc.embed(u), sqlc.embed(a) FROM users u JOIN actors a ON a.id = u.id WHERE u.id = @id;

-- name: FindUserByEmail :one
SELECT * FROM users WHERE email = @email AND email <> '';

-- name: FindUserByIdentity :one
SELECT u.* FROM identities i JOIN users u ON u.id = i.user_id WHERE i.issuer = @issuer AND i.subject = @subject;

-- name: HasIdentity :one
SELECT EXISTS (SELECT FROM identities WHERE user_id = @user_id AND issuer = @issuer);

-- name: InsertIdentity :exec
INSERT INTO identities (issuer, subject, user_id) VALUES (@issuer, @subject, @user_id);

-- name: SetPassword :exec
UPDATE users SET password_hash = @password_hash WHERE id = @id;

-- name: SetUserStanding :exec
UPDATE users SET operator = @operator, deactivated_at = CASE WHEN @deactivated::boolean THEN coalesce(deactivated_at, now()) END
WHERE id = @id;

-- name: LockOperators :many
SELECT id FROM users WHERE operator AND deactivated_at IS NULL ORDER BY id FOR NO KEY UPDATE;

-- name: ListUsers :many
SELECT sqlc.embed(u), sqlc.embed(a) FROM users u JOIN actors a ON a.id = u.id
WHERE u.id > @after AND (sqlc.narg(email)::text IS NULL OR u.email = sqlc.narg(email))
ORDER BY u.id LIMIT @row_limit;

-- Taking each community's turn in order of id rules out a deadlock between two of these.
-- name: RaiseVersionsOfAuthor :many
UPDATE content_versions v SET version = v.version + 1
FROM (
    SELECT turn.community_id FROM content_versions turn
    WHERE turn.community_id IN (
        SELECT p.community_id FROM posts p WHERE p.author_id = @author_id
        UNION SELECT r.community_id FROM articles r WHERE r.author_id = @author_id)
    ORDER BY turn.community_id FOR UPDATE
) AS written
WHERE v.community_id = written.community_id
RETURNING v.community_id, v.version;

-- name: DeleteIdentities :exec
DELETE FROM identities WHERE user_id = @user_id;
