package database

import (
	"context"
	"crypto/rand"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Link is one replica's connections to Postgres. While [Link.Watch] runs, it recovers from the faults that
// break no connection: a stalled network, a server that has vanished, and another replica that has frozen.
type Link struct {
	Pool *pgxpool.Pool

	telemetry telemetry.Telemetry
	schema    Schema
	config    *pgxpool.Config
	pools     []*pgxpool.Pool
	sockets   sockets
	up        atomic.Bool
}

// Link opens a service's pool, as [Schema.Open] does, and registers its metrics.
func (s Schema) Link(ctx context.Context, t telemetry.Telemetry, settings Config) (*Link, error) {
	config, err := s.configure(settings.PoolURL())
	if err != nil {
		return nil, err
	}
	l := &Link{telemetry: t, schema: s, config: config}
	// The suffix tells one replica's sessions from another's.
	config.ConnConfig.RuntimeParams["application_name"] += " " + rand.Text()[:8]
	config.ConnConfig.DialFunc = l.sockets.tracking(config.ConnConfig.DialFunc)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if err := s.prepare(ctx, conn); err != nil {
			return err
		}
		return identify(ctx, conn)
	}
	if l.Pool, err = l.OpenPool(ctx); err != nil {
		return nil, err
	}
	l.up.Store(true)
	t.BoolGauge("hamlet_database_up", "1 while Postgres answers, and can be written to.",
		func(ctx context.Context) bool { return l.IsUp() && l.Pool.Ping(ctx) == nil })
	t.Metrics.NewCounterFunc(prometheus.CounterOpts{
		Name: "hamlet_database_wait_seconds_total",
		Help: "Time spent waiting for a connection because all were in use.",
	}, func() float64 { return l.Pool.Stat().EmptyAcquireWaitTime().Seconds() })
	return l, nil
}

// OpenPool adds a pool. Call it before the link is watched.
func (l *Link) OpenPool(ctx context.Context) (*pgxpool.Pool, error) {
	pool, err := l.schema.open(ctx, l.telemetry.Log, l.config.Copy())
	if err == nil {
		l.pools = append(l.pools, pool)
	}
	return pool, err
}

// IsUp is false while this replica hears nothing from Postgres, and so should leave the work to the others.
func (l *Link) IsUp() bool { return l.up.Load() }

// Close ends the connections.
func (l *Link) Close() {
	for _, pool := range l.pools {
		pool.Close()
	}
}
