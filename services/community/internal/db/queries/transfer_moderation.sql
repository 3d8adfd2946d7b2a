-- Only an operator may learn who has an address, so for anyone else it finds only members.
-- name: FindBannedAccounts :many
SELECT u.id, coalesce(email_hash(u.email), '')::text AS email_hash, coalesce(m.role, '')::text AS role
FROM users u LEFT JOIN members m ON m.community_id = @community_id AND m.user_id = u.id
WHERE u.id = ANY(@ids::uuid[])
   OR (@operator::boolean OR m.role IS NOT NULL) AND email_hash(u.email) = ANY(@email_hashes::text[]);

-- A ban that is in force is never shortened.
-- name: RestoreBan :exec
INSERT INTO bans (community_id, user_id, reason, until, banned_by, created_at)
VALUES (@community_id, @user_id, @reason, @until, @banned_by, @created_at)
ON CONFLICT (community_id, user_id) DO UPDATE
SET reason = excluded.reason, until = excluded.until, banned_by = excluded.banned_by, created_at = excluded.created_at
WHERE bans.until < coalesce(excluded.until, 'infinity');

-- name: RestorePendingBan :exec
INSERT INTO pending_bans (community_id, email_hash, reason, until, banned_by, created_at)
VALUES (@community_id, @email_hash, @reason, @until, @banned_by, @created_at)
ON CONFLICT (email_hash, community_id) DO UPDATE
SET reason = excluded.reason, until = excluded.until, banned_by = excluded.banned_by, created_at = excluded.created_at
WHERE pending_bans.until < coalesce(excluded.until, 'infinity');

-- name: CopyFlags :copyfrom
INSERT INTO flags (
    id, community_id, reporter_id, target_type, target_id, author_id, title, content, reason, details,
    status, note, resolved_by, resolved_at, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15);

-- name: ResolveImportedFlag :batchexec
UPDATE flags SET status = 'resolved', title = '', content = '', note = @note, resolved_by = @resolved_by::uuid, resolved_at = @resolved_at::timestamptz
WHERE community_id = @community_id AND id = @id AND status = 'open';
