package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

// deliver makes one attempt and records it. After an internal error the lease expires, and the delivery is attempted again.
func (d *Dispatcher) deliver(ctx context.Context, delivery db.ClaimRow) {
	ctx = origin.With(ctx, origin.Origin{RequestID: delivery.RequestID, Transport: origin.System})
	allowed, err := d.recheck(ctx, &delivery)
	if err != nil {
		d.Log.WarnContext(ctx, "checking a delivery with the community service failed; it will be retried",
			"delivery_id", delivery.ID, "error", err)
		return
	}
	a := attempt{
		started:  time.Now(),
		withheld: true,
		problem:  "not sent: it is, or may be, in a restricted category that this webhook does not name",
	}
	if allowed {
		a = d.attempt(ctx, delivery)
	}
	abandoned := ctx.Err() != nil && a.status == 0
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease-attemptTimeout)
	defer cancel()

	if abandoned { // Shutdown interrupted the attempt, which must not count as the receiver's failure.
		err = db.New(d.Pool).EndLease(ctx, delivery.ID, delivery.LeasedUntil)
	} else {
		outcome := failed
		if a.succeeded() {
			outcome = succeeded
		}
		d.Attempts.WithLabelValues(outcome).Inc()
		d.Log.InfoContext(ctx, "webhook attempt", "webhook_id", delivery.EndpointID, "delivery_id", delivery.ID,
			"event_type", delivery.EventType, "status_code", a.status, "problem", a.problem, "duration_ms", a.took.Milliseconds())
		err = d.Outbox.Commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) { return d.record(ctx, db.New(tx), delivery, a) })
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		d.Log.WarnContext(ctx, "recording a webhook attempt failed", "delivery_id", delivery.ID, "error", err)
	}
}

// recheck erases content that was deleted since the delivery was queued, and reports whether the endpoint may still receive it.
func (d *Dispatcher) recheck(ctx context.Context, delivery *db.ClaimRow) (allowed bool, err error) {
	b := &body{}
	if err := json.Unmarshal(delivery.Body, b); err != nil {
		return false, fmt.Errorf("decode the delivery's body: %w", err)
	}
	where, err := d.locate(ctx, delivery.CommunityID, b)
	if err != nil {
		return false, err
	}
	if b.erase(where.deleted()) {
		delivery.Body, err = json.Marshal(b)
		if err != nil {
			return false, fmt.Errorf("encode the delivery's body: %w", err)
		}
	}
	return !where.mayBeRestrictedFor(delivery.Categories), nil
}

func (d *Dispatcher) record(ctx context.Context, q *db.Queries, delivery db.ClaimRow, a attempt) ([]*eventsv1.Event, error) {
	endpoint, err := q.LockEndpoint(ctx, delivery.CommunityID, delivery.EndpointID)
	if err != nil {
		return nil, err
	}
	next := db.SetOutcomeParams{
		ID:           delivery.ID,
		LeasedUntil:  delivery.LeasedUntil,
		ClaimedDueAt: delivery.DueAt,
		Status:       succeeded,
		Failures:     delivery.Failures,
	}
	if !a.succeeded() {
		next.Status = failed
		next.Failures++
		wait, retry := nextWait(d.RetrySchedule, int(next.Failures), a.retryAfter)
		if retry && !a.withheld {
			next.Status = pending
			next.DueAt = new(time.Now().Add(wait))
		}
	}
	if err := q.SetOutcome(ctx, next); err != nil {
		return nil, err
	}
	if err := q.EndLease(ctx, delivery.ID, delivery.LeasedUntil); err != nil {
		return nil, err
	}
	err = q.InsertAttempt(ctx, db.InsertAttemptParams{
		DeliveryID: delivery.ID, StartedAt: a.started, DurationMS: int32(a.took.Milliseconds()),
		StatusCode: nullable.IfSet(int32(a.status)), Response: a.response, Error: nullable.IfSet(a.problem), SentBody: delivery.Body,
	})
	if err != nil {
		return nil, err
	}
	// An attempt that was never sent, or went to a former URL, says nothing about the endpoint's health.
	if a.withheld || endpoint.URL != delivery.URL {
		return nil, nil
	}
	return d.updateHealth(ctx, q, endpoint, a)
}

// updateHealth tracks how long an endpoint has been failing, spares it if it is overloaded, and disables it when [reasonToDisable] says so.
func (d *Dispatcher) updateHealth(
	ctx context.Context, q *db.Queries, endpoint db.Endpoint, a attempt,
) (emitted []*eventsv1.Event, err error) {
	changed := a.succeeded() == (endpoint.FailingSince != nil) // It has just recovered, or just started failing.
	// A proxy's 502 or 504 seldom has Retry-After.
	firstWait, _ := nextWait(d.RetrySchedule, 1, 0)
	wait := cmp.Or(a.retryAfter, min(firstWait, maxOverloadWait))
	if until := time.Now().Add(wait); a.overloaded() && until.After(endpoint.NotBefore) {
		endpoint.NotBefore = until
		changed = true
	}
	if a.succeeded() {
		endpoint.FailingSince = nil
	} else {
		endpoint.FailingSince = cmp.Or(endpoint.FailingSince, &a.started)
		if reason := reasonToDisable(a, *endpoint.FailingSince); reason != "" && endpoint.Status == "active" {
			endpoint.Status = "disabled"
			endpoint.DisabledReason = &reason
			disabled := events.New(ctx, "webhook.disabled", &eventsv1.Subject{Id: endpoint.ID})
			disabled.CommunityId = endpoint.CommunityID
			disabled.Community = endpoint.CommunitySlug
			disabled.Details = map[string]string{"reason": reason}
			emitted = append(emitted, disabled)
		}
	}
	if !changed && emitted == nil {
		return nil, nil
	}
	return emitted, q.Save(ctx, endpoint)
}
