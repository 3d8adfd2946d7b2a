package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/platform/wake"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
)

// Outbox publishes the events that a service commits with its changes, and keeps each until its
// consumers have handled it. The service's migrations create the table `outbox`.
type Outbox struct {
	service string
	bus     *Bus
	pool    *pgxpool.Pool
	wake    wake.Signal
}

// NewOutbox returns an outbox, whose events wait until [Outbox.Relay] runs.
func NewOutbox(service string, bus *Bus, pool *pgxpool.Pool) *Outbox {
	o := &Outbox{service: service, bus: bus, pool: pool, wake: wake.New()}
	bus.Gauge("hamlet_outbox_age_seconds", "How long the oldest event has waited for its consumers.", o.oldestAge)
	return o
}

// oldestAge returns the age of the oldest event, from the timestamp in its UUIDv7.
func (o *Outbox) oldestAge(ctx context.Context) (seconds float64, err error) {
	var id uuid.UUID
	err = o.pool.QueryRow(ctx, "SELECT id FROM outbox ORDER BY id LIMIT 1").Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil
	}
	if err != nil {
		return 0, fmt.Errorf("read the outbox's oldest event: %w", err)
	}
	return time.Since(time.Unix(id.Time().UnixTime())).Seconds(), nil
}

// Tx is a transaction, such as a [pgx.Tx].
type Tx interface {
	Exec(ctx context.Context, sql string, arguments ...any) (pgconn.CommandTag, error)
}

// Add stores an event in the transaction of the change that it describes.
func Add(ctx context.Context, tx Tx, event *eventsv1.Event) error {
	event.TraceParent = telemetry.Parent(ctx)
	payload, err := proto.Marshal(event)
	if err != nil {
		return fmt.Errorf("encode %s: %w", event.GetType(), err)
	}
	_, err = tx.Exec(ctx, "INSERT INTO outbox (id, community_id, type, payload, quoted_ids) VALUES ($1, $2, $3, $4, $5)",
		event.GetId(), cmp.Or(event.GetCommunityId(), uuid.Nil.String()), event.GetType(), payload, erasure.QuotedBy(event.GetSubject()))
	if err != nil {
		return fmt.Errorf("add to the outbox: %w", err)
	}
	return nil
}

// Commit runs a change and stores the events that it returns, in one transaction.
func (o *Outbox) Commit(ctx context.Context, change func(pgx.Tx) ([]*eventsv1.Event, error)) error {
	var added []*eventsv1.Event
	err := pgx.BeginFunc(ctx, o.pool, func(tx pgx.Tx) (err error) {
		if added, err = change(tx); err != nil {
			return err
		}
		for _, event := range added {
			if err := Add(ctx, tx, event); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(added) > 0 {
		o.Wake()
	}
	return err
}

// Wake makes the relay publish now. Call it after a commit that added events.
func (o *Outbox) Wake() { o.wake.Send() }
