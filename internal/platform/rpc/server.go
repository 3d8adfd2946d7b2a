// Package rpc serves and dials gRPC the way every part of Hamlet does.
package rpc

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

const (
	// Twice what HTTP takes, since a part passes a credential on as it came.
	maxHeaderBytes = 128 << 10
	// Past this, gRPC refuses by itself, and not in our shape. [receive] has the real limits.
	maxRequestBytes = 5 << 20
	// The largest page of a thread: 500,000 characters of four bytes, in 10,000 posts.
	maxResponseBytes = 16 << 20
	// Left to size its window, gRPC follows most calls with a ping.
	windowBytes = 1 << 20
	// A call on a new goroutine spends time growing its stack. More calls than this still get one.
	streamWorkers = 16

	drainTimeout = 20 * time.Second
	pingInterval = 10 * time.Second
)

// Server is a gRPC server whose every RPC passes through [Server.intercept].
type Server struct {
	grpc         *grpc.Server
	log          *slog.Logger
	calls        telemetry.Calls
	serviceToken string
	resolve      authz.Resolver
	deadlines    map[string]time.Duration
	turns        *keysem.Semaphore
	undeclared   error
}

// NewServer returns a server with no services yet.
func (n Node) NewServer(resolve authz.Resolver) *Server {
	s := &Server{
		log: n.Log, calls: n.RPCs(), serviceToken: n.ServiceToken, resolve: resolve,
		deadlines: map[string]time.Duration{}, turns: keysem.New(turnsToServe),
	}
	s.grpc = grpc.NewServer(
		grpc.Creds(n.credentials()),
		grpc.ConnectionTimeout(10*time.Second),
		// A client that looks our name up only when it connects then finds new replicas too. The grace outlasts an export.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 5 * time.Minute, MaxConnectionAgeGrace: time.Hour, Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2, PermitWithoutStream: true}),
		grpc.InTapHandle(s.withDeadline),
		grpc.MaxHeaderListSize(maxHeaderBytes), grpc.MaxRecvMsgSize(maxRequestBytes), grpc.WaitForHandlers(true),
		grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(windowBytes), grpc.NumStreamWorkers(streamWorkers))
	return s
}

// RegisterService implements [grpc.ServiceRegistrar]. It wraps the handlers
// rather than install interceptors, which never see a request that does not decode.
func (s *Server) RegisterService(service *grpc.ServiceDesc, implementation any) {
	guarded := *service
	guarded.Methods, guarded.Streams = nil, nil
	for _, method := range service.Methods {
		method.Handler = s.guardUnary(s.declared(service, method.MethodName), method.Handler)
		guarded.Methods = append(guarded.Methods, method)
	}
	for _, stream := range service.Streams {
		stream.Handler = s.guardStream(s.declared(service, stream.StreamName), stream.Handler)
		guarded.Streams = append(guarded.Streams, stream)
	}
	s.grpc.RegisterService(&guarded, implementation)
}

func (s *Server) declared(service *grpc.ServiceDesc, name string) method {
	fullName := "/" + service.ServiceName + "/" + name
	rule, err := authz.RuleFor(fullName)
	s.undeclared = errors.Join(s.undeclared, err)
	s.calls.Expect(fullName[1:])
	s.deadlines[fullName] = rule.Deadline
	return method{name: fullName, rule: rule}
}

// Serve answers calls until ctx ends, and then lets those under way finish.
// The workers run beside it until the last call has, since a call may wait on them.
// It refuses to start if an RPC declares no rule.
func (s *Server) Serve(ctx context.Context, listener net.Listener, workers ...func(context.Context)) error {
	if s.undeclared != nil {
		return s.undeclared
	}
	var running sync.WaitGroup
	defer running.Wait()
	workCtx, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	for _, work := range workers {
		running.Go(func() { work(workCtx) })
	}

	healthServer := health.NewServer()
	for name := range s.grpc.GetServiceInfo() {
		healthServer.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(s.grpc, healthServer)
	reflection.Register(s.grpc)

	served := make(chan error, 1)
	go func() { served <- s.grpc.Serve(listener) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	healthServer.Shutdown()
	impatience := time.AfterFunc(drainTimeout, s.grpc.Stop)
	defer impatience.Stop()
	s.grpc.GracefulStop()
	return nil
}
