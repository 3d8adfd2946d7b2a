// Package delivery sends events to endpoints, at least once. The deliveries table is its queue.
package delivery

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/platform/egress"
	"github.com/hamlet/hamlet/internal/platform/events"
	"github.com/hamlet/hamlet/internal/platform/wake"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	"github.com/hamlet/hamlet/services/webhook/internal/db"
	"github.com/hamlet/hamlet/services/webhook/internal/secrets"
)

const (
	attemptTimeout = 15 * time.Second
	// A killed replica's deliveries resume after this long.
	lease = attemptTimeout + 5*time.Second
	// Attempts mostly wait on the network, so they are cheap. With these limits, 128 endpoints must hang before any other is
	// delayed.
	maxInFlightPerEndpoint = 8
	maxInFlight            = 1024

	// Polling finds retries that have become due, and deliveries that other replicas queued.
	pollInterval = 200 * time.Millisecond
	drainTimeout = 5 * time.Second
	// Event ids are kept this long, to deduplicate events that are redelivered after a lost acknowledgement.
	seenEventRetention = 9 * 24 * time.Hour
)

// The statuses of a delivery. The last two also label the count of attempts.
const (
	pending   = "pending"
	succeeded = "succeeded"
	failed    = "failed"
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
	client   *http.Client
	wake     wake.Signal
	inFlight atomic.Int32
}

// NewDispatcher returns a dispatcher, which sends nothing until it runs.
func NewDispatcher(config Config) *Dispatcher {
	config.Attempts.WithLabelValues(succeeded)
	config.Attempts.WithLabelValues(failed)
	return &Dispatcher{Config: config, client: config.Policy.Client(maxInFlightPerEndpoint), wake: wake.New()}
}

// Wake makes the dispatcher look for work immediately.
func (d *Dispatcher) Wake() { d.wake.Send() }

// Run sends deliveries until ctx ends, and then gives those in flight drainTimeout to finish.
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
			d.inFlight.Add(1)
			attempts.Go(func() {
				d.deliver(attemptCtx, delivery)
				d.inFlight.Add(-1)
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
		if err := db.New(tx).LockClaims(ctx); err != nil {
			return err
		}
		claimed, err = db.New(tx).Claim(ctx, db.ClaimParams{
			PerEndpoint:  maxInFlightPerEndpoint,
			FreeWorkers:  maxInFlight - d.inFlight.Load(),
			LeaseSeconds: lease.Seconds(),
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("claim deliveries: %w", err)
	}
	return claimed, nil
}

// Prune fails deliveries that have waited too long, and deletes old deliveries, expired secrets and old event ids.
func (d *Dispatcher) Prune(ctx context.Context) error {
	q := db.New(d.Pool)
	if err := q.GiveUpWaiting(ctx); err != nil {
		return err
	}
	for {
		pruned, err := q.PruneDeliveries(ctx)
		if err != nil {
			return err
		}
		if pruned == 0 {
			break
		}
	}
	if err := q.PruneSecrets(ctx); err != nil {
		return err
	}
	return q.PruneSeenEvents(ctx, time.Now().Add(-seenEventRetention))
}
