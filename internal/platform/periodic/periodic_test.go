package periodic_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

func TestAFailureShowsUntilAnEarlyRetrySucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewRegistry()
		failing := func() float64 {
			synctest.Wait()
			families, err := registry.Gather()
			require.NoError(t, err)
			return families[0].GetMetric()[0].GetGauge().GetValue()
		}
		var runs atomic.Int32
		reports := telemetry.Telemetry{Log: slog.New(slog.DiscardHandler), Metrics: promauto.With(registry)}
		go periodic.Job(reports, "pruning", time.Hour, func(context.Context) error {
			if runs.Add(1) == 1 {
				return errors.New("no")
			}
			return nil
		})(t.Context())

		assert.Positive(t, failing())
		time.Sleep(59 * time.Minute)
		assert.Zero(t, failing())
		assert.EqualValues(t, 2, runs.Load())
	})
}
