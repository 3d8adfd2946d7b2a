-- name: LockCommunity :one
SELECT version FROM content_versions WHERE community_id = @community_id FOR UPDATE;

-- name: SetContentVersion :exec
UPDATE content_versions SET version = @version WHERE community_id = @community_id;

-- It is idempotent, for the entries that are made from other services' events.
-- name: InsertAuditEntry :exec
INSERT INTO audit_entries (
    id, community_id, action, target_id, details, actor_id, actor_kind, actor_name,
    key_id, transport, request_id, approved_by_id, approved_by_name, created_at)
VALUES (
    @id, @community_id, @action, @target_id, @details, @actor_id, @actor_kind, @actor_name,
    @key_id, @transport, @request_id, @approved_by_id, @approved_by_name, @created_at)
ON CONFLICT (id) DO NOTHING;

-- name: InsertReceipt :exec
INSERT INTO receipts (id, community_id, actor_id, fingerprint, idempotency_key, result)
VALUES (@id, @community_id, @actor_id, @fingerprint, @idempotency_key, @result);

-- name: FindReceiptByKey :one
SELECT * FROM receipts
WHERE community_id = @community_id AND actor_id = @actor_id AND idempotency_key = @idempotency_key::text
  AND (result IS NULL OR created_at > now() - interval '1 day')
ORDER BY created_at DESC LIMIT 1;

-- name: FindReceiptByContent :one
SELECT * FROM receipts
WHERE community_id = @community_id AND actor_id = @actor_id AND fingerprint = @fingerprint
  AND (result IS NULL OR created_at > now() - interval '10 minutes')
ORDER BY created_at DESC LIMIT 1;

-- name: PostStands :one
SELECT EXISTS (SELECT FROM posts WHERE community_id = @community_id AND id = @id AND deleted_at IS NULL);

-- A held write can wait 14 days for its outcome, which is then remembered for one.
-- name: PruneReceipts :exec
DELETE FROM receipts
WHERE created_at < now() - interval '1 day' AND (result IS NOT NULL OR created_at < now() - interval '16 days');

-- These find each base and its numbered forms: ':' is the character after '9'.
-- name: ListTakenTopicSlugs :many
SELECT taken.slug FROM unnest(@bases::text[]) AS base, LATERAL (
    SELECT t.slug FROM topics t WHERE t.community_id = @community_id AND t.slug = base
    UNION ALL
    SELECT t.slug FROM topics t WHERE t.community_id = @community_id AND t.slug >= base || '-0' AND t.slug < base || '-:'
) AS taken;

-- name: ListTakenArticleSlugs :many
SELECT taken.slug FROM unnest(@bases::text[]) AS base, LATERAL (
    SELECT a.slug FROM articles a WHERE a.community_id = @community_id AND a.slug = base
    UNION ALL
    SELECT a.slug FROM articles a WHERE a.community_id = @community_id AND a.slug >= base || '-0' AND a.slug < base || '-:'
) AS taken;

-- name: StampAuthorsContent :exec
WITH articles_too AS (
    UPDATE articles a SET version = @version WHERE a.community_id = @community_id AND a.author_id = @author_id AND a.deleted_at IS NULL)
UPDATE posts p SET version = @version WHERE p.community_id = @community_id AND p.author_id = @author_id AND p.deleted_at IS NULL;
