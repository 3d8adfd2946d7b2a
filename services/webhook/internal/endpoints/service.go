// Package endpoints implements WebhookService: a community's endpoints, and the log of what was sent to them.
package endpoints

import (
	"cmp"
	"context"
	"net/url"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/egress"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
	"github.com/hamlet/hamlet/services/webhook/internal/secrets"
)

// Service implements WebhookService.
type Service struct {
	DB     *db.Queries
	Outbox *events.Outbox
	Box    secrets.Box
	Policy egress.Policy
	Site   links.Site
	Writes *rpc.WriteQueue
	// WakeDispatcher is called after a change that may have made a delivery due.
	WakeDispatcher func()
}

type details = map[string]string

// change runs edit on a locked endpoint, and emits an audit event with the details that it returns. Nil details emit no event.
func (s *Service) change(ctx context.Context, id, action string, edit func(*db.Queries, db.Endpoint) (details, error)) error {
	defer s.WakeDispatcher()
	return s.commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) {
		q := db.New(tx)
		endpoint, err := q.LockEndpoint(ctx, authz.CallerFrom(ctx).CommunityID(), id)
		if err != nil {
			return nil, database.OrMissing(err, "webhook")
		}
		changes, err := edit(q, endpoint)
		if changes == nil {
			return nil, err
		}
		changes["host"] = cmp.Or(changes["host"], hostOf(endpoint.URL)) // The audit log names a webhook by its host.
		return auditEvent(ctx, action, id, changes), err
	})
}

func (s *Service) commit(ctx context.Context, change func(pgx.Tx) ([]*eventsv1.Event, error)) error {
	return s.Writes.Do(ctx, func() error { return s.Outbox.Commit(ctx, change) })
}

func auditEvent(ctx context.Context, action, id string, changes details) []*eventsv1.Event {
	event := events.New(ctx, action, &eventsv1.Subject{Id: id})
	event.Details = changes
	return []*eventsv1.Event{event}
}

// hostOf returns the only part of a URL that may go in the audit log, because the path is often a secret.
func hostOf(checkedURL string) string {
	u, _ := url.Parse(checkedURL)
	return u.Host
}
