// Package rpc serves and dials gRPC the way every part of Hamlet does.
package rpc

import (
	"context"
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
	// Past this, gRPC refuses by itself, and not in our shape. [limitingCodec] has the real limits.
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

// Server is a gRPC server that applies each RPC's declared rule. See [Server.interceptors].
type Server struct {
	grpc         *grpc.Server
	log          *slog.Logger
	calls        telemetry.Calls
	serviceToken string
	resolve      authz.Resolver
	slots        *keysem.Semaphore
	chain        []interceptor
}

// NewServer returns a server with no services yet.
func (n Node) NewServer(resolve authz.Resolver) *Server {
	s := &Server{log: n.Log, calls: n.RPCs(), serviceToken: n.ServiceToken, resolve: resolve, slots: keysem.New(maxServedCalls)}
	s.chain = s.interceptors()
	s.grpc = grpc.NewServer(
		grpc.Creds(n.credentials()),
		grpc.ConnectionTimeout(10*time.Second),
		// A client that looks our name up only when it connects then finds new replicas too. The grace outlasts an export.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 5 * time.Minute, MaxConnectionAgeGrace: time.Hour, Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2, PermitWithoutStream: true}),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.MaxRecvMsgSize(maxRequestBytes),
		grpc.WaitForHandlers(true),
		grpc.StaticStreamWindowSize(windowBytes),
		grpc.StaticConnWindowSize(windowBytes),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.InTapHandle(s.limitCall),
		grpc.ForceServerCodecV2(newLimitingCodec()),
		grpc.UnaryInterceptor(s.interceptUnary),
		grpc.StreamInterceptor(s.interceptStream),
	)
	return s
}

// RegisterService implements [grpc.ServiceRegistrar].
func (s *Server) RegisterService(service *grpc.ServiceDesc, implementation any) {
	s.grpc.RegisterService(service, implementation)
}

// checkRules fails if a registered RPC does not declare who may call it.
func (s *Server) checkRules() error {
	for service, info := range s.grpc.GetServiceInfo() {
		for _, method := range info.Methods {
			name := service + "/" + method.Name
			if _, err := authz.RuleFor("/" + name); err != nil {
				return err
			}
			s.calls.Expect(name)
		}
	}
	return nil
}

// Serve answers calls until ctx ends, and then lets those under way finish.
// The workers run beside it until the last call has, since a call may wait on them.
// It refuses to start if an RPC declares no rule.
func (s *Server) Serve(ctx context.Context, listener net.Listener, workers ...func(context.Context)) error {
	if err := s.checkRules(); err != nil {
		return err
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
	forceStop := time.AfterFunc(drainTimeout, s.grpc.Stop)
	defer forceStop.Stop()
	s.grpc.GracefulStop()
	return nil
}
