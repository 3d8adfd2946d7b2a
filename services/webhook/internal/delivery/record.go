package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
)

var outcomes = map[bool]string{true: "succeeded", false: "failed"}

// deliver makes one attempt and records it. If either step fails on our side, the lease runs out and the delivery is attempted again.
func (d *Dispatcher) deliver(ctx context.Context, delivery db.ClaimRow) {
	ctx = origin.With(ctx, origin.Origin{RequestID: delivery.RequestID, Transport: origin.System})
	allowed, err := d.bringUpToDate(ctx, &delivery)
	if err != nil {
		d.Log.WarnContext(ctx, "a delivery waits for the community service", "delivery_id", delivery.ID, "error", err)
		return
	}
	a := attempt{started: time.Now(), withheld: true, problem: "not sent: it is, or may be, in a restricted category that this webhook does not name"}
	if allowed {
		a = d.attempt(ctx, delivery)
	}
	abandoned := ctx.Err() != nil && a.status == 0
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease-attemptTimeout)
	defer cancel()

	if abandoned { // Our shutting down is no failure of the receiver's.
		err = db.New(d.Pool).EndLease(ctx, delivery.ID, delivery.LeasedUntil)
	} else {
		d.Attempts.WithLabelValues(outcomes[a.succeeded()]).Inc()
		d.Log.InfoContext(ctx, "webhook attempt", "webhook_id", delivery.EndpointID, "delivery_id", delivery.ID,
			"event_type", delivery.EventType, "status_code", a.status, "problem", a.problem, "duration_ms", a.took.Milliseconds())
		err = d.Outbox.Commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) { return d.record(ctx, db.New(tx), delivery, a) })
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		d.Log.WarnContext(ctx, "recording a webhook attempt failed", "delivery_id", delivery.ID, "error", err)
	}
}

// bringUpToDate takes out of a delivery what has been deleted since it was queued, and reports whether its endpoint may still have it.
func (d *Dispatcher) bringUpToDate(ctx context.Context, delivery *db.ClaimRow) (allowed bool, err error) {
	b := &body{}
	if err := json.Unmarshal(delivery.Body, b); err != nil {
		return false, err
	}
	where, err := d.locate(ctx, delivery.CommunityID, b)
	if err != nil {
		return false, err
	}
	if b.erase(where.deleted()) {
		delivery.Body, err = json.Marshal(b)
	}
	return !where.mayBeRestrictedFor(delivery.Categories), err
}

func (d *Dispatcher) record(ctx context.Context, q *db.Queries, delivery db.ClaimRow, a attempt) ([]*eventsv1.Event, error) {
	endpoint, err := q.LockEndpoint(ctx, delivery.CommunityID, delivery.EndpointID)
	if err != nil {
		return nil, err
	}
	next := db.SetOutcomeParams{ID: delivery.ID, LeasedUntil: delivery.LeasedUntil, ClaimedDueAt: delivery.DueAt, Status: "succeeded", Failures: delivery.Failures}
	if !a.succeeded() {
		next.Status, next.Failures = "failed", next.Failures+1
		if wait, retry := nextWait(d.RetrySchedule, int(next.Failures), a.retryAfter); retry && !a.withheld {
			next.Status, next.DueAt = "pending", new(time.Now().Add(wait))
		}
	}
	if err := errors.Join(q.SetOutcome(ctx, next), q.EndLease(ctx, delivery.ID, delivery.LeasedUntil), q.InsertAttempt(ctx, db.InsertAttemptParams{
		DeliveryID: delivery.ID, StartedAt: a.started, DurationMS: int32(a.took.Milliseconds()),
		StatusCode: nullable.IfSet(int32(a.status)), Response: a.response, Error: nullable.IfSet(a.problem), SentBody: delivery.Body,
	})); err != nil {
		return nil, err
	}
	if a.withheld || endpoint.URL != delivery.URL { // The attempt says nothing of the receiver that the endpoint has now.
		return nil, nil
	}
	return judge(ctx, q, endpoint, a)
}

// judge keeps track of how long an endpoint has been failing, and disables one that is past hope.
func judge(ctx context.Context, q *db.Queries, endpoint db.Endpoint, a attempt) (news []*eventsv1.Event, err error) {
	changed := a.succeeded() == (endpoint.FailingSince != nil)
	if overloaded := a.status == http.StatusTooManyRequests || a.status == http.StatusServiceUnavailable; overloaded && a.retryAfter > 0 {
		endpoint.NotBefore, changed = time.Now().Add(a.retryAfter), true
	}
	if a.succeeded() {
		endpoint.FailingSince = nil
	} else {
		endpoint.FailingSince = cmp.Or(endpoint.FailingSince, &a.started)
		if reason := reasonToDisable(a, *endpoint.FailingSince); reason != "" && endpoint.Status == "active" {
			endpoint.Status, endpoint.DisabledReason = "disabled", &reason
			disabled := events.New(ctx, "webhook.disabled", &eventsv1.Subject{Id: endpoint.ID})
			disabled.CommunityId, disabled.Community, disabled.Details = endpoint.CommunityID, endpoint.CommunitySlug, map[string]string{"reason": reason}
			news = append(news, disabled)
		}
	}
	if !changed && news == nil {
		return nil, nil
	}
	return news, q.Save(ctx, endpoint)
}
