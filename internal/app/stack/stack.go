package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hamlet/hamlet/internal/app/ports"
	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/platform/ops"
	"github.com/hamlet/hamlet/internal/platform/settings"
)

// Stack is every part in one process, talking real gRPC over loopback.
type Stack struct {
	// Settings are those that the parts were given, with their addresses.
	Settings settings.Settings

	log        *slog.Logger
	board      *ops.Board
	closeBoard func()
	failed     chan error
	running    map[settings.Part]func()
}

// Start runs the gateway on the listener and the other parts on free ports, and
// returns when all answer. The settings name a migrated database and NATS.
func Start(ctx context.Context, s settings.Settings, log *slog.Logger, gatewayListener net.Listener) (*Stack, error) {
	s.ServiceToken, s.Addresses = cmp.Or(s.ServiceToken, rand.Text()), map[settings.Part]string{}
	s.TLS, s.ShutdownDelay = certs.Files{}, 0 // Nothing outside the process lies between the parts.
	listeners := map[settings.Part]net.Listener{settings.Gateway: gatewayListener}
	for _, part := range settings.Parts {
		if listeners[part] == nil {
			listener, err := ports.Listen(ctx)
			if err != nil {
				return nil, err
			}
			listeners[part] = listener
		}
		s.Addresses[part] = listeners[part].Addr().String()
	}
	board, closeBoard, err := openBoard(ctx, s, log)
	if err != nil {
		return nil, err
	}
	stack := &Stack{Settings: s, log: log, board: board, closeBoard: closeBoard, failed: make(chan error, 1), running: map[settings.Part]func(){}}
	for _, part := range settings.Parts {
		if err := stack.start(ctx, part, listeners[part]); err != nil {
			stack.Close()
			return nil, err
		}
	}
	return stack, nil
}

// Failed gives the error of the first part that ends by itself.
func (s *Stack) Failed() <-chan error { return s.failed }

// Stop drains one part.
func (s *Stack) Stop(part settings.Part) {
	if stop := s.running[part]; stop != nil {
		stop()
		delete(s.running, part)
	}
}

// Resume starts a stopped part again, at the same address.
func (s *Stack) Resume(ctx context.Context, part settings.Part) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Settings.Addresses[part])
	if err != nil {
		return err
	}
	return s.start(ctx, part, listener)
}

// Close drains the parts from the edge inwards, so that requests under way can finish.
func (s *Stack) Close() {
	defer s.closeBoard()
	// These two wait for each other: the gateway for the calls that it relays, the bridge for its connection to close.
	var edge sync.WaitGroup
	for _, part := range []settings.Part{settings.Gateway, settings.MCPBridge} {
		if stop := s.running[part]; stop != nil {
			edge.Go(stop)
		}
	}
	edge.Wait()
	for _, part := range slices.Backward(settings.Parts) {
		s.Stop(part)
	}
}

func (s *Stack) start(ctx context.Context, part settings.Part, listener net.Listener) error {
	ready, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	runCtx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() {
		if err := runOn(runCtx, s.board, part, s.Settings, s.log, listener); err != nil {
			giveUp(err)
			select {
			case s.failed <- err:
			default:
			}
		}
	})
	s.running[part] = func() {
		stop()
		running.Wait()
	}
	if !part.ServesGRPC() {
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
