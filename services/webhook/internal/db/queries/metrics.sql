-- It leaves out intended waits: retry delays, paused endpoints and a receiver's Retry-After.
-- name: OldestDueAge :one
SELECT coalesce(extract(epoch FROM now() - min(greatest(due.due_at, e.not_before))), 0)::float8
FROM endpoints e, LATERAL (SELECT d.due_at FROM deliveries d WHERE d.endpoint_id = e.id AND d.due_at <= now() ORDER BY d.due_at LIMIT 1) AS due
WHERE e.status = 'active' AND e.not_before <= now();

-- name: CountDisabledEndpoints :one
SELECT count(*)::float8 FROM endpoints WHERE status = 'disabled';
