-- name: InsertActor :exec
INSERT INTO actors (id, kind, community_id, name) VALUES (@id, @kind, @community_id, @name);

-- name: InsertUser :exec
INSERT INTO users (id, email, password_hash) VALUES (@id, @email, @password_hash);

-- name: GetUser :one
SELECT sqlc.embed(u), sqlc.embed(a) FROM users u JOIN actors a ON a.id = u.id WHERE u.id = @id;

-- name: FindUserByEmail :one
SELECT * FROM users WHERE email = @email;

-- name: SetPassword :exec
UPDATE users SET password_hash = @password_hash WHERE id = @id;

-- name: MakeOperator :exec
UPDATE users SET operator = true, deactivated_at = NULL WHERE id = @id;
