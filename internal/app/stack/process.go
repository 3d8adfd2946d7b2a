package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/ops"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Process is the settings of the process around a component.
type Process struct {
	Listen        string        `env:"HAMLET_LISTEN" format:"address" doc:"The component's own address. If unset, :9090 for a service, and :8080 for the gateway and the bridge."`
	OpsListen     string        `env:"HAMLET_OPS_LISTEN" format:"address" doc:"The address for /metrics, /healthz and /readyz"`
	ShutdownDelay time.Duration `env:"HAMLET_SHUTDOWN_DELAY" envDefault:"0s" format:"delay" doc:"How long it keeps serving after SIGTERM, while it reports not ready"`
	LogLevel      slog.Level    `env:"HAMLET_LOG_LEVEL" envDefault:"info" oneof:"debug,info,warn,error" doc:"The least severe level that is logged"`
	Profiles      bool          `env:"HAMLET_PPROF" envDefault:"false" oneof:"true,false" doc:"Whether HAMLET_OPS_LISTEN serves Go's profiles at /debug/pprof/, to anyone who can reach it. A profile can hold secrets."`
	Tracing       ops.Tracing
}

// Problems implements settings.Validator.
func (p Process) Problems() []string {
	if p.Profiles && p.OpsListen == "" {
		return []string{"HAMLET_OPS_LISTEN is required with HAMLET_PPROF"}
	}
	return nil
}

// Address is where the replica should listen.
func (r Replica) Address() string {
	if r.name.ServesGRPC() {
		return cmp.Or(r.Listen, ":9090")
	}
	return cmp.Or(r.Listen, ":8080")
}

// Run serves on the listener until ctx ends and the calls in flight have finished.
func (r Replica) Run(ctx context.Context, log *slog.Logger, listener net.Listener) error {
	monitor, stopMonitor, err := r.startMonitor(ctx, log)
	if err != nil {
		return err
	}
	defer stopMonitor()
	return r.runWithMonitor(ctx, monitor, log, listener)
}

// startMonitor serves probes and metrics until it is closed, so that they cover starting and draining too.
func (p Process) startMonitor(ctx context.Context, log *slog.Logger) (_ *ops.Monitor, stopMonitor func(), err error) {
	monitor := ops.NewMonitor()
	if p.OpsListen == "" {
		return monitor, func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.OpsListen)
	if err != nil {
		return nil, nil, fmt.Errorf("HAMLET_OPS_LISTEN: %w", err)
	}
	handler := monitor.Handler()
	if p.Profiles {
		handler = ops.WithProfiles(handler)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := httpserve.Serve(ctx, log, listener, handler); err != nil {
			log.ErrorContext(ctx, "serving probes and metrics failed", "error", err)
		}
	})
	return monitor, func() {
		stop()
		serving.Wait()
	}, nil
}

func (r Replica) runWithMonitor(ctx context.Context, monitor *ops.Monitor, log *slog.Logger, listener net.Listener) (err error) {
	defer listener.Close()
	status := monitor.Add(string(r.name))
	node := r.node
	node.Telemetry = telemetry.LogOnly(log.With("part", r.name))
	node.Metrics = status.Metrics
	node.Draining = ctx.Done()
	if r.Tracing.Enabled() {
		var flush func()
		if node.Tracer, flush, err = r.Tracing.Export(ctx, node.Log, string(r.name)); err != nil {
			return fmt.Errorf("%s: traces: %w", r.name, err)
		}
		defer flush()
	}

	// Keep serving for a while after becoming unready, because load balancers and clients notice that late.
	serving, drain := context.WithCancel(context.WithoutCancel(ctx))
	defer drain()
	defer context.AfterFunc(ctx, func() {
		if status.Drain() {
			node.Log.InfoContext(ctx, "draining")
			time.Sleep(r.ShutdownDelay)
		}
		drain()
	})()
	err = r.run(serving, node, status.Watch(listener))
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return fmt.Errorf("%s: %w", r.name, err)
}
