-- It includes rows whose quoted_ids have not been computed yet.
-- name: LockApprovalsQuoting :many
SELECT * FROM approvals
WHERE community_id = @community_id AND (quoted_ids && @ids::uuid[] OR quoted_ids IS NULL) AND id > @after
ORDER BY id LIMIT 100 FOR UPDATE;

-- name: ClaimOldUnpublishedDrafts :many
SELECT * FROM approvals
WHERE erased_at IS NULL AND (status IN ('rejected', 'failed', 'expired') OR status = 'applied' AND edited_draft IS NOT NULL)
  AND coalesce(decided_at, expires_at) < now() - interval '30 days'
LIMIT 100 FOR UPDATE SKIP LOCKED;

-- name: SaveErased :exec
UPDATE approvals SET
    title = @title, draft = @draft, edited_draft = @edited_draft, result = @result, erased_at = @erased_at, quoted_ids = @quoted_ids
WHERE community_id = @community_id AND id = @id;
