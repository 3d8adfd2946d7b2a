// Package periodic runs background jobs at a fixed interval.
package periodic

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

const (
	maxRetryWait = time.Minute
	logInterval  = 30 * time.Second
)

// Job returns a worker that runs a job at once and then at intervals, until its context ends.
// A failure is logged, and shows in a metric until a run succeeds.
func Job(t telemetry.Telemetry, name string, interval time.Duration, job func(context.Context) error) func(context.Context) {
	failing := t.Metrics.NewGauge(prometheus.GaugeOpts{
		Name:        "hamlet_worker_failing",
		Help:        "1 if the last run of some background work failed. Its label worker says which.",
		ConstLabels: prometheus.Labels{"worker": name},
	})
	return func(ctx context.Context) {
		var logged time.Time
		for ctx.Err() == nil {
			start, wait := time.Now(), interval
			if err := job(ctx); err == nil {
				failing.Set(0)
			} else if ctx.Err() == nil {
				failing.Set(1)
				wait = min(wait, maxRetryWait)
				if time.Since(logged) > logInterval {
					t.Log.WarnContext(ctx, name+" failed", "error", err)
					logged = time.Now()
				}
			}
			select {
			case <-ctx.Done():
			case <-time.After(wait - time.Since(start)):
			}
		}
	}
}
