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
    title = @title, draft = @draft, edited_draft = @edited_draft, result = @result, erased_at = @erased_at, quoted_ids = @quoted_ids,
    has_secrets = @has_secrets, cause = @cause, reason = @reason, decided_by_name = @decided_by_name
WHERE community_id = @community_id AND id = @id;

-- name: LockApprovalsToRedact :many
SELECT * FROM approvals a
WHERE a.id > @after AND (a.requester_id = ANY(@actor_ids::uuid[]) OR a.decided_by_id = ANY(@actor_ids::uuid[])
    OR a.community_id = sqlc.narg(community_id) AND EXISTS (
        SELECT FROM unnest(@texts::text[]) AS needle
        WHERE strpos(concat(a.title, a.reason), needle) > 0
           OR position(convert_to(needle, 'UTF8') IN a.draft || coalesce(a.edited_draft, '') || coalesce(a.result, '')) > 0))
ORDER BY a.id LIMIT 100 FOR UPDATE;
