-- name: InsertAccountLink :exec
INSERT INTO account_links (hash, purpose, user_id, address, expires_at) VALUES (@hash, @purpose, @user_id, @address, @expires_at);

-- name: FindAccountLink :one
SELECT * FROM account_links WHERE hash = @hash AND purpose = @purpose AND expires_at > now();

-- name: DeleteAccountLink :exec
DELETE FROM account_links WHERE hash = @hash;

-- It also drops the links that have yet to be mailed.
-- name: DeleteAccountLinks :exec
WITH queued AS (DELETE FROM mails m WHERE m.user_id = @user_id::uuid AND m.kind = ANY(@purposes::text[]))
DELETE FROM account_links l WHERE l.user_id = @user_id::uuid AND l.purpose = ANY(@purposes::text[]);

-- name: CountRecentAccountLinks :one
SELECT ((SELECT count(*) FROM account_links l
         WHERE l.user_id = @user_id::uuid AND l.purpose = @purpose::text AND l.created_at > now() - interval '1 hour')
      + (SELECT count(*) FROM mails m WHERE m.user_id = @user_id::uuid AND m.kind = @purpose::text))::integer;

-- An account with no password gets no link, which would be a way round its provider.
-- name: QueuePasswordReset :exec
INSERT INTO mails (kind, user_id, address)
SELECT 'password_reset', u.id, u.email FROM users u
WHERE u.email = @email AND u.password_hash IS NOT NULL AND u.deactivated_at IS NULL
  AND @hourly_limit::integer > (
      SELECT count(*) FROM account_links l WHERE l.user_id = u.id AND l.purpose = 'password_reset' AND l.created_at > now() - interval '1 hour')
ON CONFLICT DO NOTHING;

-- name: PruneAccountLinks :exec
DELETE FROM account_links WHERE expires_at < now();
