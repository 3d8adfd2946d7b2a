-- name: CountAllPending :one
SELECT count(*)::float8 FROM approvals WHERE status = 'pending';

-- name: OldestPendingAge :one
SELECT coalesce(extract(epoch FROM now() - min(created_at)), 0)::float8 FROM approvals WHERE status = 'pending';

-- name: OldestUnappliedAge :one
SELECT coalesce(extract(epoch FROM now() - min(decided_at)), 0)::float8 FROM approvals WHERE status = 'approved';
