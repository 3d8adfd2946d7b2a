-- name: InsertKey :one
INSERT INTO keys (id, actor_id, kind, name, prefix, hash, scopes, expires_at)
VALUES (@id, @actor_id, @kind, @name, @prefix, @hash, coalesce(@scopes::text[], '{}'), @expires_at)
RETURNING *;

-- name: ListKeys :many
SELECT * FROM keys
WHERE actor_id = @actor_id AND kind <> 'sign_in' AND id > @after
ORDER BY id LIMIT @row_limit;

-- name: DeleteKey :one
DELETE FROM keys WHERE id = @id AND actor_id = @actor_id RETURNING id;

-- name: DeleteSignIns :exec
DELETE FROM keys WHERE actor_id = @actor_id AND kind = 'sign_in' AND id IS DISTINCT FROM sqlc.narg(except_id);

-- The view lapsed_grants needs an expired sign-in for 30 days.
-- name: PruneSignIns :exec
DELETE FROM keys WHERE kind = 'sign_in' AND expires_at < now() - interval '30 days';

-- name: GetKey :one
SELECT * FROM keys WHERE actor_id = @actor_id AND id = @id AND kind <> 'sign_in';

-- name: UpdateKey :exec
UPDATE keys SET name = @name, expires_at = @expires_at WHERE actor_id = @actor_id AND id = @id;

-- name: DeleteAllKeys :exec
DELETE FROM keys WHERE actor_id = @actor_id;

-- The lock makes a revocation wait for this transaction. A key whose revocation is in progress counts as revoked.
-- name: LockLiveKey :exec
SELECT lock_live_key(@id);

-- It also finds an OAuth grant by its refresh token.
-- name: FindLiveKey :one
SELECT k.id, k.actor_id, k.kind, k.name, k.prefix, a.label, a.owner_id, a.community_id
FROM keys k JOIN actors a ON a.id = k.actor_id
WHERE k.id = coalesce(
    (SELECT x.id FROM keys x WHERE x.hash = @hash AND (x.expires_at IS NULL OR x.expires_at > now())),
    (SELECT g.key_id FROM oauth_grants g WHERE g.family_hash = @hash));

-- name: ListAdmins :many
SELECT user_id FROM acting_members WHERE community_id = @community_id AND role IN ('admin', 'owner');
