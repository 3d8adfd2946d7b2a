// Package rpc is the gRPC server and client that every component uses.
package rpc

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"golang.org/x/net/netutil"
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
	// Twice the HTTP limit, since components forward a credential unchanged.
	maxHeaderBytes = 128 << 10
	// Above this, gRPC rejects a request itself, without our error format. [limitingCodec] applies the documented limits.
	maxRequestBytes = 15 << 20
	// The largest page of a thread: 500,000 characters of four bytes, in 10,000 posts.
	maxResponseBytes = 16 << 20
	// With a dynamic flow-control window, gRPC sends a ping after most calls.
	windowBytes = 1 << 20
	// Reusing goroutines saves growing a new stack for each call. Calls beyond this number get a new goroutine.
	streamWorkers = 16
	// Further connections wait until one closes.
	maxConnections = 1024

	drainTimeout = 20 * time.Second
	pingInterval = 10 * time.Second
)

// Server is a gRPC server that applies each RPC's declared rule. See [Server.interceptors].
type Server struct {
	grpc    *grpc.Server
	log     *slog.Logger
	calls   telemetry.Calls
	tokens  []string
	health  *health.Server
	resolve authz.Resolver
	slots   *keysem.Semaphore
	chain   []interceptor
}

// NewServer returns a server with no services yet.
func (n Node) NewServer(resolve authz.Resolver) *Server {
	s := &Server{
		log: n.Log, calls: n.RPCs(), tokens: n.AcceptedTokens(), resolve: resolve,
		health: health.NewServer(), slots: keysem.New(maxServedCalls),
	}
	s.chain = s.interceptors()
	s.grpc = grpc.NewServer(
		grpc.Creds(n.credentials()),
		grpc.ConnectionTimeout(10*time.Second),
		// Closing old connections makes clients that resolve our name only on connect find new replicas.
		// The grace period is long enough for an export.
		grpc.KeepaliveParams(keepalive.ServerParameters{
			MaxConnectionAge:      5 * time.Minute,
			MaxConnectionAgeGrace: time.Hour,
			Time:                  time.Minute,
		}),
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

// SetHealthy sets what the health service reports. The other components call only healthy replicas.
func (s *Server) SetHealthy(healthy bool) {
	if healthy {
		s.health.Resume()
	} else {
		s.health.Shutdown()
	}
}

// checkRules fails if a registered RPC does not declare who may call it.
func (s *Server) checkRules() error {
	for service, info := range s.grpc.GetServiceInfo() {
		for _, method := range info.Methods {
			name := service + "/" + method.Name
			if _, declared := authz.Rules()["/"+name]; !declared {
				return fmt.Errorf("/%s does not declare who may call it", name)
			}
			s.calls.Expect(name)
		}
	}
	return nil
}

// Serve answers calls until ctx ends, and then lets the calls in flight finish.
// The workers keep running until the last call has finished, since a call may wait on them.
// It refuses to start if an RPC declares no rule.
func (s *Server) Serve(ctx context.Context, listener net.Listener, workers ...func(context.Context)) error {
	if err := s.checkRules(); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	workCtx, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	for name := range s.grpc.GetServiceInfo() {
		s.health.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	reflection.Register(s.grpc)
	for _, work := range workers {
		running.Go(func() { work(workCtx) })
	}

	served := make(chan error, 1)
	go func() { served <- s.grpc.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
	}
	s.health.Shutdown()
	forceStop := time.AfterFunc(drainTimeout, s.grpc.Stop)
	defer forceStop.Stop()
	s.grpc.GracefulStop()
	return nil
}
