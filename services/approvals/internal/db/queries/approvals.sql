-- name: LockRequester :exec
SELECT pg_advisory_xact_lock(hashtextextended('approvals of ' || @requester_id::text, 0));

-- name: InsertApproval :one
INSERT INTO approvals (
    id, community_id, community_slug, requester_id, owner_id, title, cause, draft, quoted_ids, category, restricted, has_hidden_text,
    opens_topic, has_secrets)
VALUES (
    @id, @community_id, @community_slug, @requester_id, @owner_id, @title, @cause, @draft, @quoted_ids, @category, @restricted, @has_hidden_text,
    @opens_topic, @has_secrets)
RETURNING *;

-- name: GetApproval :one
SELECT * FROM approvals WHERE community_id = @community_id AND id = @id;

-- name: GetOwnApproval :one
SELECT * FROM approvals WHERE requester_id = @requester_id AND id = @id;

-- name: LockApproval :one
SELECT * FROM approvals WHERE community_id = @community_id AND id = @id FOR UPDATE;

-- name: ListPending :many
SELECT * FROM approvals
WHERE community_id = @community_id AND status = 'pending'
  AND (sqlc.narg(requester_id)::uuid IS NULL OR requester_id = sqlc.narg(requester_id))
  AND (sqlc.narg(owner_id)::uuid IS NULL OR owner_id = sqlc.narg(owner_id))
  AND (created_at, id) > (@after::timestamptz, @after_id::uuid)
ORDER BY created_at, id LIMIT @row_limit;

-- name: ListNewest :many
SELECT * FROM approvals
WHERE community_id = @community_id AND (sqlc.narg(status)::text IS NULL OR status = sqlc.narg(status))
  AND (sqlc.narg(requester_id)::uuid IS NULL OR requester_id = sqlc.narg(requester_id))
  AND (sqlc.narg(owner_id)::uuid IS NULL OR owner_id = sqlc.narg(owner_id))
  AND (created_at, id) < (@before::timestamptz, @before_id::uuid)
ORDER BY created_at DESC, id DESC LIMIT @row_limit;

-- name: CountPending :one
SELECT count(*)::integer FROM approvals
WHERE community_id = @community_id AND status = 'pending'
  AND (sqlc.narg(requester_id)::uuid IS NULL OR requester_id = sqlc.narg(requester_id))
  AND (sqlc.narg(owner_id)::uuid IS NULL OR owner_id = sqlc.narg(owner_id));

-- name: GetRecord :one
SELECT count(*) FILTER (WHERE status IN ('approved', 'applied', 'failed'))::integer AS approved,
       count(edited_draft)::integer AS edited,
       count(*) FILTER (WHERE status = 'rejected')::integer AS rejected,
       count(*) FILTER (WHERE status = 'pending')::integer AS pending
FROM approvals WHERE community_id = @community_id AND requester_id = @requester_id;

-- name: Decide :one
UPDATE approvals SET
    status = @status, edited_draft = @edited_draft, reason = @reason,
    decided_by_id = @decided_by_id::uuid, decided_by_name = @decided_by_name, decided_at = now(),
    released_at = CASE @status WHEN 'approved' THEN now() END
WHERE community_id = @community_id AND id = @id
RETURNING *;

-- name: Settle :one
UPDATE approvals SET status = @status, result = @result, reason = @reason
WHERE community_id = @community_id AND id = @id AND status = 'approved'
RETURNING *;

-- name: Expire :many
UPDATE approvals SET status = 'expired'
WHERE id IN (SELECT id FROM approvals WHERE status = 'pending' AND expires_at <= now() LIMIT 100 FOR UPDATE SKIP LOCKED)
RETURNING *;

-- With no community, it applies to all of them. A write that was held after the removal is left alone.
-- name: ExpireOfRequester :many
UPDATE approvals SET status = 'expired', expires_at = now(), reason = @reason::text
WHERE status = 'pending' AND requester_id = @requester_id AND created_at <= @removed_at
  AND (sqlc.narg(community_id)::uuid IS NULL OR community_id = sqlc.narg(community_id))
RETURNING *;

-- The wait grows with the time since the decision, from 10 seconds to 10 minutes.
-- name: ClaimUnsettled :many
UPDATE approvals SET released_at = now()
WHERE id IN (
    SELECT id FROM approvals
    WHERE status = 'approved' AND released_at + least(interval '10 minutes', released_at - decided_at + interval '10 seconds') < now()
    LIMIT 100 FOR UPDATE SKIP LOCKED)
RETURNING *;

-- name: DeleteApprovals :exec
DELETE FROM approvals WHERE community_id = @community_id;

-- name: ListPendingTopics :many
SELECT id, title FROM approvals
WHERE community_id = @community_id AND requester_id = @requester_id AND status = 'pending' AND opens_topic
ORDER BY created_at DESC LIMIT 200;
