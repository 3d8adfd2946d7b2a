// Package delivery takes events to endpoints, at least once. The table of deliveries is its queue.
package delivery

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/wake"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
	"github.com/hamlet/hamlet/services/webhook/internal/egress"
	"github.com/hamlet/hamlet/services/webhook/internal/secrets"
)

const (
	attemptTimeout = 15 * time.Second
	// A killed replica's deliveries resume after this long.
	lease = attemptTimeout + 5*time.Second
	// An attempt mostly waits, so a replica can afford enough of them that 128 endpoints must hang before any other notices.
	perEndpoint = 8
	workers     = 1024

	// Retries that come due, and what other replicas queue, are found this often.
	pollInterval = 200 * time.Millisecond
	drainTimeout = 5 * time.Second
	// An event comes again only if its acknowledgement was lost. After this long, its receivers would get it twice.
	seenEventsKept = 9 * 24 * time.Hour
)

// Config is what a [Dispatcher] needs.
type Config struct {
	Log    *slog.Logger
	Pool   *pgxpool.Pool
	Outbox *events.Outbox
	Box    secrets.Box
	Policy egress.Policy
	Access accessv1.AccessServiceClient
	// RetrySchedule is the waits between attempts.
	RetrySchedule []time.Duration
	// Attempts counts by outcome.
	Attempts *prometheus.CounterVec
}

// Dispatcher queues events and attempts what is due. Any number of replicas may run one.
type Dispatcher struct {
	Config
	client *http.Client
	wake   wake.Signal
	busy   atomic.Int32
}

// NewDispatcher returns a dispatcher, which sends nothing until it runs.
func NewDispatcher(config Config) *Dispatcher {
	config.Attempts.WithLabelValues(outcomes[true])
	config.Attempts.WithLabelValues(outcomes[false])
	return &Dispatcher{Config: config, client: config.Policy.Client(perEndpoint), wake: wake.New()}
}

// Wake has the dispatcher look for work at once.
func (d *Dispatcher) Wake() { d.wake.Send() }

// Run attempts deliveries until ctx ends, and then gives those under way a moment to finish.
func (d *Dispatcher) Run(ctx context.Context) {
	defer d.client.CloseIdleConnections()
	attemptCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var attempts sync.WaitGroup
	for ctx.Err() == nil {
		claimed, err := d.claim(ctx)
		wait := pollInterval
		if err != nil && ctx.Err() == nil {
			d.Log.WarnContext(ctx, "claiming deliveries failed", "error", err)
			wait = time.Second
		}
		for _, delivery := range claimed {
			d.busy.Add(1)
			attempts.Go(func() {
				d.deliver(attemptCtx, delivery)
				d.busy.Add(-1)
				d.Wake()
			})
		}
		select {
		case <-ctx.Done():
		case <-d.wake:
		case <-time.After(wait):
		}
	}
	defer time.AfterFunc(drainTimeout, abandon).Stop()
	attempts.Wait()
}

func (d *Dispatcher) claim(ctx context.Context) (claimed []db.ClaimRow, err error) {
	ctx, cancel := context.WithTimeout(ctx, lease-attemptTimeout)
	defer cancel()
	err = pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) (err error) {
		if err := db.New(tx).TakeTurnToClaim(ctx); err != nil {
			return err
		}
		claimed, err = db.New(tx).Claim(ctx, db.ClaimParams{PerEndpoint: perEndpoint, FreeWorkers: workers - d.busy.Load(), LeaseSeconds: lease.Seconds()})
		return err
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// Prune removes what is past keeping.
func (d *Dispatcher) Prune(ctx context.Context) error {
	q := db.New(d.Pool)
	if err := q.GiveUpWaiting(ctx); err != nil {
		return err
	}
	for {
		pruned, err := q.PruneDeliveries(ctx)
		if err != nil || pruned == 0 {
			return errors.Join(err, q.PruneSecrets(ctx), q.PruneSeenEvents(ctx, time.Now().Add(-seenEventsKept)))
		}
	}
}
