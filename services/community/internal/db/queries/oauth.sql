-- name: InsertClient :exec
INSERT INTO oauth_clients (id, name, redirect_uris, expires_at) VALUES (@id, @name, @redirect_uris, now() + interval '1 day');

-- name: GetClient :one
SELECT * FROM oauth_clients WHERE id = @id;

-- A client keeps its id after its agent is deleted, and may come back with it.
-- name: KeepClient :exec
UPDATE oauth_clients SET expires_at = now() + interval '1 year' WHERE id = @id;

-- name: PruneClients :exec
DELETE FROM oauth_clients c WHERE c.expires_at < now() AND NOT EXISTS (SELECT FROM agents g WHERE g.client_id = c.id);

-- name: InsertGrant :exec
INSERT INTO oauth_grants (key_id, scopes, redirect_uri, code_hash, code_challenge)
VALUES (@key_id, @scopes, @redirect_uri, @code_hash, @code_challenge);

-- It locks the key first, as a revocation does.
-- name: LockGrantKey :one
SELECT k.id FROM keys k
WHERE k.id = (
    SELECT o.key_id FROM oauth_grants o WHERE o.code_hash = sqlc.narg(code_hash) OR o.family_hash = sqlc.narg(family_hash)
    UNION ALL
    SELECT t.id FROM keys t WHERE t.hash = sqlc.narg(token_hash) AND t.kind = 'oauth'
    LIMIT 1)
FOR NO KEY UPDATE;

-- name: GetGrant :one
SELECT sqlc.embed(o), g.id AS agent_id, g.client_id, c.id AS community_id, c.slug AS community_slug,
       EXISTS (SELECT FROM lapsed_grants l WHERE l.key_id = o.key_id) AS lapsed
FROM oauth_grants o JOIN keys k ON k.id = o.key_id JOIN agents g ON g.id = k.actor_id JOIN communities c ON c.id = g.community_id
WHERE o.key_id = @key_id;

-- name: RotateTokens :exec
WITH refresh AS (UPDATE oauth_grants o SET family_hash = @family_hash, refresh_hash = @refresh_hash WHERE o.key_id = @key_id)
UPDATE keys k SET hash = @token_hash, scopes = @scopes, expires_at = @expires_at WHERE k.id = @key_id;

-- name: DeleteGrantsOfOwner :exec
DELETE FROM keys k USING actors a WHERE a.owner_id = @owner_id::uuid AND k.actor_id = a.id AND k.kind = 'oauth';

-- name: DeleteLapsedGrantsOfOwner :exec
DELETE FROM keys WHERE id IN (SELECT key_id FROM lapsed_grants WHERE owner_id = @owner_id);

-- name: PruneGrants :exec
DELETE FROM keys WHERE id IN (SELECT key_id FROM lapsed_grants);
