package database

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Observe registers the metrics of a service's pool.
func Observe(t telemetry.Telemetry, pool *pgxpool.Pool) {
	t.BoolGauge("hamlet_database_up", "1 if Postgres answered a ping on a connection from the pool.",
		func(ctx context.Context) bool { return pool.Ping(ctx) == nil })
	t.Metrics.NewCounterFunc(prometheus.CounterOpts{
		Name: "hamlet_database_wait_seconds_total",
		Help: "Time spent waiting for a connection because all were in use.",
	}, func() float64 { return pool.Stat().EmptyAcquireWaitTime().Seconds() })
}
