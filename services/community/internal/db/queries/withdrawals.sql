-- name: ListWithdrawn :many
SELECT withdrawn.id
FROM (SELECT unnest(@community_ids::uuid[]) AS community_id, unnest(@versions::bigint[]) AS version) AS since, LATERAL (
    SELECT w.id FROM withdrawals w WHERE w.community_id = since.community_id AND w.version > since.version LIMIT @row_limit
) AS withdrawn
LIMIT @row_limit;

-- name: ListCommunitiesToErase :many
SELECT c.id, c.slug FROM communities c WHERE c.id IN (SELECT w.community_id FROM withdrawals w WHERE w.to_erase);

-- name: ClaimErasures :many
UPDATE withdrawals SET to_erase = false
WHERE id = ANY(ARRAY(SELECT w.id FROM withdrawals w WHERE w.community_id = @community_id AND w.to_erase LIMIT 1000))
RETURNING id;

-- name: EraseAgain :exec
UPDATE withdrawals w SET to_erase = true
FROM posts p
WHERE same_community(p.community_id, @community_id) AND p.id = ANY(@ids::uuid[]) AND p.deleted_at IS NOT NULL AND w.id = p.id;

-- name: EraseSlugs :exec
WITH articles_too AS (
    UPDATE articles r SET slug = erased_slug(r.community_id, r.slug)
    WHERE same_community(r.community_id, @community_id) AND r.id = ANY(@ids::uuid[]) AND r.slug NOT LIKE '~%')
UPDATE topics t SET slug = erased_slug(t.community_id, t.slug)
WHERE same_community(t.community_id, @community_id) AND t.id = ANY(@ids::uuid[]) AND t.slug NOT LIKE '~%';

-- name: ReplaceErasedSlug :exec
UPDATE articles r SET slug = coalesce(
    (SELECT guess FROM unnest(@guesses::text[]) AS guess WHERE erased_slug(r.community_id, guess) = r.slug LIMIT 1), @unused::text)
WHERE r.community_id = @community_id AND r.id = @id AND r.slug LIKE '~%';

-- name: ListReceiptResults :many
SELECT id, result FROM receipts WHERE same_community(community_id, @community_id) AND id = ANY(@ids::uuid[]) AND result IS NOT NULL;

-- name: ReplaceReceiptResult :exec
UPDATE receipts SET result = @result WHERE same_community(community_id, @community_id) AND id = @id;

-- name: ListSettlements :many
SELECT approval_id, settlement FROM settlements WHERE same_community(community_id, @community_id) AND approval_id = ANY(@ids::uuid[]);

-- name: ReplaceSettlement :exec
UPDATE settlements SET settlement = @settlement WHERE same_community(community_id, @community_id) AND approval_id = @approval_id;

-- A deleted topic's row may have been put in any category, so it counts as in none.
-- name: LocateContent :many
SELECT p.id, (p.deleted_at IS NOT NULL)::boolean AS deleted, coalesce(c.slug, '')::text AS category
FROM posts p JOIN topics t ON t.id = p.topic_id LEFT JOIN categories c ON c.id = t.category_id AND t.deleted_at IS NULL
WHERE same_community(p.community_id, @community_id) AND p.id = ANY(@ids::uuid[])
UNION ALL
SELECT r.id, r.deleted_at IS NOT NULL, coalesce(c.slug, '')
FROM articles r LEFT JOIN categories c ON c.id = r.category_id AND r.deleted_at IS NULL
WHERE same_community(r.community_id, @community_id) AND r.id = ANY(@ids::uuid[]);
