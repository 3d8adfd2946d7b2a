package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/app/ports"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/ops"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

// Stack is every component in one process, talking real gRPC over loopback.
type Stack struct {
	// Env is what the components were given. [Stack.Resume] reads it again.
	Env          settings.Env
	PublicURL    links.Site
	ServiceToken string
	Addresses    map[component.Name]string

	log         *slog.Logger
	monitor     *ops.Monitor
	stopMonitor func()
	failed      chan error
	running     map[component.Name]func()
}

// Start runs the gateway on the listener and the other components on free ports, and
// returns when all answer. The environment names a migrated database and NATS.
func Start(ctx context.Context, env settings.Env, log *slog.Logger, gatewayListener net.Listener) (_ *Stack, err error) {
	s := &Stack{
		Env:          maps.Clone(env),
		ServiceToken: cmp.Or(env.Get("HAMLET_SERVICE_TOKEN"), rand.Text()),
		Addresses:    map[component.Name]string{},
		log:          log,
		failed:       make(chan error, 1),
		running:      map[component.Name]func(){},
	}
	s.Env["HAMLET_SERVICE_TOKEN"] = s.ServiceToken
	// Components in one process need neither TLS nor a shutdown delay.
	maps.DeleteFunc(s.Env, func(name, _ string) bool {
		return strings.HasPrefix(name, "HAMLET_TLS_") || name == "HAMLET_SHUTDOWN_DELAY"
	})
	listeners := map[component.Name]net.Listener{component.Gateway: gatewayListener}
	for _, name := range component.All {
		if listeners[name] == nil {
			if listeners[name], err = ports.Listen(ctx); err != nil {
				return nil, err
			}
		}
		s.Addresses[name] = listeners[name].Addr().String()
		s.Env[name.AddressVariable()] = s.Addresses[name]
	}

	replicas := make([]Replica, len(component.All))
	problems := make([]error, len(component.All))
	for i, name := range component.All {
		replicas[i], problems[i] = Configure(name, s.Env)
	}
	if err := settings.Join(problems...); err != nil {
		return nil, err
	}
	s.PublicURL = replicas[0].node.PublicURL
	if s.monitor, s.stopMonitor, err = replicas[0].startMonitor(ctx, log); err != nil {
		return nil, err
	}
	for _, replica := range replicas {
		if err := s.start(ctx, replica, listeners[replica.name]); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Failed delivers the error of the first component that exits unexpectedly.
func (s *Stack) Failed() <-chan error { return s.failed }

// Stop drains one component.
func (s *Stack) Stop(name component.Name) {
	if stop := s.running[name]; stop != nil {
		stop()
		delete(s.running, name)
	}
}

// Resume starts a stopped component again, at the same address.
func (s *Stack) Resume(ctx context.Context, name component.Name) error {
	replica, err := Configure(name, s.Env)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Addresses[name])
	if err != nil {
		return err
	}
	return s.start(ctx, replica, listener)
}

// Close drains the components from the edge inwards, so that requests in flight can finish.
func (s *Stack) Close() {
	defer s.stopMonitor()
	// These two must stop together. The gateway waits for the calls that it relays to the bridge,
	// and the bridge waits for the gateway to close its connection.
	var edge sync.WaitGroup
	for _, name := range []component.Name{component.Gateway, component.MCPBridge} {
		if stop := s.running[name]; stop != nil {
			edge.Go(stop)
		}
	}
	edge.Wait()
	for _, name := range slices.Backward(component.All) {
		s.Stop(name)
	}
}

func (s *Stack) start(ctx context.Context, replica Replica, listener net.Listener) error {
	ready, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	runCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() {
		if err := replica.runWithMonitor(runCtx, s.monitor, s.log, listener); err != nil {
			giveUp(err)
			select {
			case s.failed <- err:
			default:
			}
		}
	})
	s.running[replica.name] = func() {
		stop()
		running.Wait()
	}
	if !replica.name.ServesGRPC() {
		return nil
	}
	if err := waitUntilServing(ready, listener.Addr().String()); err != nil {
		return cmp.Or(context.Cause(ready), err)
	}
	return nil
}

func waitUntilServing(ctx context.Context, address string) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(true))
	return err
}
