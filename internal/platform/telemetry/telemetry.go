// Package telemetry provides a component's logs, metrics and traces.
package telemetry

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// Telemetry belongs to one component, so that several components can share a process.
type Telemetry struct {
	Log     *slog.Logger
	Metrics promauto.Factory
	Tracer  trace.Tracer
}

// LogOnly returns a Telemetry that discards metrics and traces.
func LogOnly(log *slog.Logger) Telemetry { return Telemetry{Log: log, Tracer: noop.Tracer{}} }

// Counter registers a counter.
func (t Telemetry) Counter(name, help string, labels ...string) *prometheus.CounterVec {
	return t.Metrics.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

// Durations registers a histogram in seconds, with buckets that range from a cached read to a long poll.
func (t Telemetry) Durations(name, help string, labels ...string) *prometheus.HistogramVec {
	buckets := []float64{.0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30}
	return t.Metrics.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

// Gauge registers a value that is read at each scrape. If reading fails it is NaN, and the other metrics still arrive.
func (t Telemetry) Gauge(name, help string, read func(context.Context) (float64, error)) {
	t.Metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		value, err := read(ctx)
		if err != nil {
			t.Log.DebugContext(ctx, "reading a metric failed", "metric", name, "error", err)
			return math.NaN()
		}
		return value
	})
}

// BoolGauge registers a gauge that is 1 while the condition holds, and 0 otherwise.
func (t Telemetry) BoolGauge(name, help string, holds func(context.Context) bool) {
	t.Gauge(name, help, func(ctx context.Context) (float64, error) {
		if holds(ctx) {
			return 1, nil
		}
		return 0, nil
	})
}
