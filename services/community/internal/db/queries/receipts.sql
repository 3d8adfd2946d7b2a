-- name: PutReceipt :exec
INSERT INTO receipts (id, community_id, actor_id, fingerprint, idempotency_key, held, result)
VALUES (@id, @community_id, @actor_id, @fingerprint, @idempotency_key, @held, @result)
ON CONFLICT (id) DO UPDATE SET created_at = clock_timestamp();

-- name: FindReceiptByKey :one
SELECT * FROM receipts
WHERE community_id = @community_id AND actor_id = @actor_id AND idempotency_key = @idempotency_key::text
  AND (result IS NULL OR created_at > now() - interval '1 day')
ORDER BY created_at DESC LIMIT 1;

-- name: FindReceiptByContent :one
SELECT * FROM receipts
WHERE community_id = @community_id AND actor_id = @actor_id AND fingerprint = @fingerprint
  AND (result IS NULL OR created_at > now() - CASE WHEN held THEN interval '1 day' ELSE interval '10 minutes' END)
ORDER BY created_at DESC LIMIT 1;

-- name: CompleteReceipt :exec
UPDATE receipts SET result = @result, created_at = clock_timestamp() WHERE community_id = @community_id AND id = @id;

-- name: DeleteReceipt :exec
DELETE FROM receipts WHERE community_id = @community_id AND id = @id;

-- name: PostExists :one
SELECT EXISTS (SELECT FROM posts WHERE same_community(community_id, @community_id) AND id = @id AND deleted_at IS NULL);

-- A held write can wait 14 days for a rejection, which is then remembered for one more day.
-- name: PruneReceipts :exec
DELETE FROM receipts
WHERE created_at < now() - interval '1 day' AND (result IS NOT NULL OR created_at < now() - interval '16 days');

-- name: FindSettlement :one
SELECT settlement FROM settlements WHERE community_id = @community_id AND approval_id = @approval_id;

-- name: InsertSettlement :exec
INSERT INTO settlements (approval_id, community_id, settlement) VALUES (@approval_id, @community_id, @settlement);
