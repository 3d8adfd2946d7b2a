// Package ops is a process's side of its operators' tools: probes, metrics, and the export of traces.
package ops

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hamlet/hamlet/internal/platform/version"
)

// Board shows the state of the parts in one process.
type Board struct {
	process *prometheus.Registry

	mu    sync.Mutex
	parts map[string]*Status
}

// Status is one run of a part.
type Status struct {
	// Metrics labels each metric with the part.
	Metrics promauto.Factory

	registry          *prometheus.Registry
	serving, draining atomic.Bool
}

// NewBoard returns a board that is not ready until it has parts.
func NewBoard() *Board {
	b := &Board{process: prometheus.NewRegistry(), parts: map[string]*Status{}}
	b.process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return b
}

// Add replaces any earlier run of the part.
func (b *Board) Add(part string) *Status {
	s := &Status{registry: prometheus.NewRegistry()}
	s.Metrics = promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"part": part}, s.registry))
	s.Metrics.NewGauge(prometheus.GaugeOpts{
		Name: "hamlet_build_info", Help: "Always 1, for each running replica. Its label version says which build that is.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	s.Metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "hamlet_ready", Help: "1 while the replica is ready."}, func() float64 {
		if s.serving.Load() && !s.draining.Load() {
			return 1
		}
		return 0
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.parts[part] = s
	return s
}

func (b *Board) statuses() []*Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Values(b.parts))
}

// Describe sends the description of each of Hamlet's own metrics, even one that has no samples yet.
func (b *Board) Describe(descriptions chan<- *prometheus.Desc) {
	for _, s := range b.statuses() {
		s.registry.Describe(descriptions)
	}
}

// Handler serves /healthz, /readyz and /metrics.
func (b *Board) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	routes.HandleFunc("GET /readyz", b.readiness)
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		all := prometheus.Gatherers{b.process}
		for _, s := range b.statuses() {
			all = append(all, s.registry)
		}
		promhttp.HandlerFor(all, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
	return routes
}

// readiness asks nothing of Postgres, NATS or another part. If it did, their outage would take
// every replica out of service, along with all that works without them.
func (b *Board) readiness(w http.ResponseWriter, _ *http.Request) {
	switch statuses := b.statuses(); {
	case slices.ContainsFunc(statuses, func(s *Status) bool { return s.draining.Load() }):
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case len(statuses) == 0 || slices.ContainsFunc(statuses, func(s *Status) bool { return !s.serving.Load() }):
		http.Error(w, "starting", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ready")
	}
}

// Drain ends the part's readiness, and reports whether it had begun to serve.
func (s *Status) Drain() (served bool) {
	s.draining.Store(true)
	return s.serving.Load()
}

// Watch has the part count as ready from when it first accepts on the listener.
func (s *Status) Watch(listener net.Listener) net.Listener { return watched{listener, s} }

type watched struct {
	net.Listener
	status *Status
}

func (l watched) Accept() (net.Conn, error) {
	l.status.serving.Store(true)
	return l.Listener.Accept()
}
