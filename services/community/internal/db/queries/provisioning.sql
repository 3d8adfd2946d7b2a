-- The provider sees every account, so that it can adopt those that it did not create. Their user name is their address.
-- name: ListProvisionedUsers :many
SELECT sqlc.embed(u), sqlc.embed(a), coalesce(p.scim_id, u.id)::uuid AS scim_id,
       coalesce(p.user_name, nullif(u.email, ''), u.id::text)::text AS user_name,
       coalesce(p.external_id, '')::text AS external_id, coalesce(p.display_name, a.name)::text AS display_name,
       coalesce(p.given_name, '')::text AS given_name, coalesce(p.family_name, '')::text AS family_name,
       coalesce(p.deactivated_at = u.deactivated_at, false)::boolean AS deactivated_by_provider,
       coalesce(p.deleted, false)::boolean AS deleted,
       coalesce(p.updated_at, a.created_at)::timestamptz AS updated_at
FROM users u JOIN actors a ON a.id = u.id LEFT JOIN provisioned_users p ON p.user_id = u.id
WHERE u.id = ANY(@ids::uuid[]) ORDER BY u.id;

-- name: PageProvisionedUsers :one
SELECT count(*)::integer AS total,
       coalesce((array_agg(u.id ORDER BY u.id))[@first_row::integer:@last_row::integer], '{}')::uuid[] AS ids
FROM users u WHERE NOT EXISTS (SELECT FROM provisioned_users p WHERE p.user_id = u.id AND p.deleted);

-- name: FindProvisionedUsers :many
SELECT p.user_id FROM provisioned_users p WHERE NOT p.deleted AND lower(p.user_name) = lower(sqlc.narg(user_name)::text)
UNION
SELECT p.user_id FROM provisioned_users p WHERE NOT p.deleted AND p.external_id = sqlc.narg(external_id)
UNION
SELECT u.id FROM users u
WHERE u.email = lower(sqlc.narg(user_name)::text) AND u.email <> '' AND NOT EXISTS (SELECT FROM provisioned_users p WHERE p.user_id = u.id)
UNION
SELECT u.id FROM users u
WHERE u.email = lower(sqlc.narg(email)::text) AND u.email <> ''
  AND NOT EXISTS (SELECT FROM provisioned_users p WHERE p.user_id = u.id AND p.deleted)
ORDER BY 1;

-- name: ResolveSCIMID :one
SELECT coalesce((SELECT p.user_id FROM provisioned_users p WHERE p.scim_id = @id), @id)::uuid;

-- It finds one that the provider deleted, or one that it has never seen but whose subject at the provider is this id, as at Okta.
-- name: LockUserByExternalID :one
SELECT u.id FROM users u LEFT JOIN provisioned_users p ON p.user_id = u.id
WHERE @external_id::text <> '' AND u.id IN (
    SELECT d.user_id FROM provisioned_users d WHERE d.deleted AND d.external_id = @external_id
    UNION ALL
    SELECT i.user_id FROM identities i WHERE i.issuer = @issuer AND i.subject = @external_id)
  AND coalesce(p.deleted, true)
ORDER BY u.id DESC LIMIT 1 FOR NO KEY UPDATE OF u;

-- name: FreeAddressOfDeletedUser :exec
UPDATE users u SET email = '', email_verified = false FROM provisioned_users p WHERE p.user_id = u.id AND p.deleted AND u.email = @email AND u.email <> '';

-- name: DeleteProvisionedUser :exec
DELETE FROM provisioned_users WHERE user_id = @user_id;

-- name: MoveProvisionedUser :exec
UPDATE provisioned_users SET user_id = @to_id WHERE user_id = @from_id;

-- It deactivates an account that has never been used, frees its address, and hides it from the provider.
-- name: RetireUser :exec
WITH account AS (UPDATE users u SET email = '', email_verified = false, deactivated_at = now() WHERE u.id = @id)
INSERT INTO provisioned_users (user_id, scim_id, user_name, external_id, display_name, given_name, family_name, deleted)
VALUES (@id, gen_random_uuid(), '', '', '', '', '', true);

-- name: MarkDeletedByProvider :exec
UPDATE provisioned_users SET deleted = true WHERE user_id = @user_id;

-- name: PutProvisionedUser :exec
INSERT INTO provisioned_users (user_id, scim_id, user_name, external_id, display_name, given_name, family_name, deactivated_at, deleted)
VALUES (@user_id, @user_id, @user_name, @external_id, @display_name, @given_name, @family_name,
        (SELECT u.deactivated_at FROM users u WHERE u.id = @user_id AND @deactivated_by_provider::boolean), false)
ON CONFLICT (user_id) DO UPDATE SET
    user_name = excluded.user_name, external_id = excluded.external_id, display_name = excluded.display_name,
    given_name = excluded.given_name, family_name = excluded.family_name,
    deactivated_at = excluded.deactivated_at, deleted = false, updated_at = now();

-- Nobody can have got into such an account yet, so it is safe to give to whoever the provider says has its address.
-- name: LockUnclaimedUser :one
SELECT u.* FROM users u JOIN provisioned_users p ON p.user_id = u.id
WHERE u.email = @email AND u.email <> '' AND NOT p.deleted
  AND u.password_hash IS NULL AND NOT EXISTS (SELECT FROM identities i WHERE i.user_id = u.id)
FOR NO KEY UPDATE OF u;
