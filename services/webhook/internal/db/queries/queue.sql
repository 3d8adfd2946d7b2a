-- name: ListSubscriptions :many
SELECT id, categories, (created_at <= @event_time AND events && ARRAY['*', @event_type::text])::boolean AS subscribed
FROM endpoints WHERE community_id = @community_id;

-- name: FanOut :execrows
WITH first_sight AS (
    INSERT INTO seen_events (id, community_id)
    SELECT @event_id, @community_id WHERE EXISTS (SELECT FROM endpoints x WHERE x.community_id = @community_id)
    ON CONFLICT DO NOTHING RETURNING id)
INSERT INTO deliveries (community_id, endpoint_id, event_id, event_type, request_id, body, quoted_ids)
SELECT e.community_id, e.id, first_sight.id, @event_type::text, @request_id, @body, @quoted_ids::uuid[]
FROM first_sight, endpoints e
WHERE e.community_id = @community_id AND e.id = ANY(@endpoint_ids::uuid[])
ON CONFLICT DO NOTHING;

-- This lock serializes claims, so that the limit per endpoint holds across replicas.
-- name: LockClaims :exec
SELECT pg_advisory_xact_lock(hashtextextended('claiming webhook deliveries', 0));

-- Claim serves first the endpoints that have the fewest attempts in flight.
-- name: Claim :many
WITH chosen AS (
    SELECT due.id
    FROM endpoints e,
         LATERAL (SELECT count(*) AS busy FROM deliveries l WHERE l.endpoint_id = e.id AND l.leased_until > now()) AS leases,
         LATERAL (
            SELECT d.id, d.due_at FROM deliveries d
            WHERE d.endpoint_id = e.id AND d.due_at <= now() AND (d.leased_until IS NULL OR d.leased_until <= now())
            ORDER BY d.due_at LIMIT greatest(0, sqlc.arg(per_endpoint)::integer - leases.busy) FOR NO KEY UPDATE SKIP LOCKED
         ) AS due
    WHERE e.status = 'active' AND e.not_before <= now()
    ORDER BY leases.busy + row_number() OVER (PARTITION BY e.id ORDER BY due.due_at), due.due_at LIMIT @free_workers::integer
)
UPDATE deliveries SET leased_until = now() + make_interval(secs => @lease_seconds::float8)
FROM endpoints
WHERE deliveries.id IN (SELECT chosen.id FROM chosen) AND endpoints.id = deliveries.endpoint_id
RETURNING deliveries.*, endpoints.url, endpoints.categories, endpoints.format, ARRAY(
    SELECT s.sealed FROM secrets s WHERE s.endpoint_id = endpoints.id AND (s.expires_at IS NULL OR s.expires_at > now())
    ORDER BY s.created_at DESC)::bytea[] AS secrets;

-- It changes nothing if the lease has passed to another worker, or the delivery was replayed meanwhile.
-- name: SetOutcome :exec
UPDATE deliveries SET status = @status, failures = @failures, due_at = @due_at, updated_at = now()
WHERE id = @id AND leased_until = @leased_until AND due_at = @claimed_due_at;

-- name: EndLease :exec
UPDATE deliveries SET leased_until = NULL WHERE id = @id AND leased_until = @leased_until;

-- A response may echo the request, so it is dropped if the body has been erased during the attempt.
-- name: InsertAttempt :exec
INSERT INTO attempts (delivery_id, started_at, duration_ms, status_code, response, error)
SELECT d.id, @started_at, @duration_ms, @status_code, CASE WHEN d.body = @sent_body THEN @response::text ELSE '' END, @error
FROM deliveries d WHERE d.id = @delivery_id FOR SHARE;

-- A delivery that has waited too long is marked as failed, so that it stays in the log and can be replayed.
-- name: GiveUpWaiting :exec
UPDATE deliveries SET status = 'failed', due_at = NULL, updated_at = now() WHERE status = 'pending' AND updated_at < now() - interval '30 days';

-- name: PruneDeliveries :execrows
DELETE FROM deliveries WHERE id IN (
    SELECT old.id FROM deliveries old WHERE old.status <> 'pending' AND old.updated_at < now() - interval '30 days' LIMIT 10000 FOR UPDATE SKIP LOCKED);

-- name: PruneSeenEvents :exec
DELETE FROM seen_events WHERE seen_at < @before;
