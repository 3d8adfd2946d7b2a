// Package periodic runs background jobs at a fixed interval.
package periodic

import (
	"context"
	"log/slog"
	"time"
)

// Job returns a worker that runs a job at once and then at intervals, until
// its context ends. A failure is logged, and left to the next run.
func Job(log *slog.Logger, name string, interval time.Duration, job func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			if err := job(ctx); err != nil && ctx.Err() == nil {
				log.WarnContext(ctx, name+" failed", "error", err)
			}
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
	}
}
