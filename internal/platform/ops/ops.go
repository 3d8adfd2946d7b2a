// Package ops serves a process's health probes, metrics and profiles, and exports its traces.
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

// Monitor tracks the readiness and metrics of the components in one process.
type Monitor struct {
	process *prometheus.Registry

	mu         sync.Mutex
	components map[string]*Status
}

// Status is the readiness and metrics of one run of a component.
type Status struct {
	// Metrics adds the label `part`, the component's name, to each metric.
	Metrics promauto.Factory

	registry          *prometheus.Registry
	serving, draining atomic.Bool
}

// NewMonitor returns a monitor that is not ready until a component is added.
func NewMonitor() *Monitor {
	m := &Monitor{process: prometheus.NewRegistry(), components: map[string]*Status{}}
	m.process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Add registers a component, replacing any earlier run of it.
func (m *Monitor) Add(name string) *Status {
	s := &Status{registry: prometheus.NewRegistry()}
	s.Metrics = promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"part": name}, s.registry))
	s.Metrics.NewGauge(prometheus.GaugeOpts{
		Name:        "hamlet_build_info",
		Help:        "Always 1, for each running replica. Its label version says which build that is.",
		ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	s.Metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "hamlet_ready", Help: "1 while the replica is ready."}, func() float64 {
		if s.serving.Load() && !s.draining.Load() {
			return 1
		}
		return 0
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	m.components[name] = s
	return s
}

func (m *Monitor) statuses() []*Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.components))
}

// Describe sends the description of each of Hamlet's own metrics, even one that has no samples yet.
func (m *Monitor) Describe(descriptions chan<- *prometheus.Desc) {
	for _, s := range m.statuses() {
		s.registry.Describe(descriptions)
	}
}

// Handler serves /healthz, /readyz and /metrics.
func (m *Monitor) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	routes.HandleFunc("GET /readyz", m.readiness)
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		all := prometheus.Gatherers{m.process}
		for _, s := range m.statuses() {
			all = append(all, s.registry)
		}
		promhttp.HandlerFor(all, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
	return routes
}

// readiness does not check Postgres, NATS or other components. If it did, an outage of one would take
// every replica out of service, including the features that do not need it.
func (m *Monitor) readiness(w http.ResponseWriter, _ *http.Request) {
	switch statuses := m.statuses(); {
	case slices.ContainsFunc(statuses, func(s *Status) bool { return s.draining.Load() }):
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case len(statuses) == 0 || slices.ContainsFunc(statuses, func(s *Status) bool { return !s.serving.Load() }):
		http.Error(w, "starting", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ready")
	}
}

// Drain marks the component as not ready, and reports whether it had started serving.
func (s *Status) Drain() (served bool) {
	s.draining.Store(true)
	return s.serving.Load()
}

// Watch wraps a listener so that the component becomes ready at the first call of Accept.
func (s *Status) Watch(listener net.Listener) net.Listener { return readyListener{listener, s} }

type readyListener struct {
	net.Listener
	status *Status
}

func (l readyListener) Accept() (net.Conn, error) {
	l.status.serving.Store(true)
	return l.Listener.Accept()
}
