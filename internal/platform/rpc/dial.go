package rpc

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/keysem"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Dial connects to another component. It connects lazily, so that components can start in any order.
// Each call carries its context's origin, the service token and its RPC's deadline.
//
// Calls go round-robin to the replicas: those in a comma-separated list, or those that one name resolves to.
func (n Node) Dial(address string) (*grpc.ClientConn, error) {
	conn, err := grpc.NewClient(replicaScheme+":///hamlet",
		grpc.WithResolvers(resolverBuilder{address, n.Resolver}),
		grpc.WithDefaultServiceConfig(serviceConfig()),
		grpc.WithTransportCredentials(n.credentials()),
		// HTTPS_PROXY must never see the service token.
		grpc.WithNoProxy(),
		// Pings detect a replica whose machine died without closing its connections.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: 5 * time.Second, PermitWithoutStream: true}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(windowBytes),
		// The default backoff grows to two minutes, which would delay reconnecting to a restarted component.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		}),
		grpc.WithUnaryInterceptor(forwardUnary(n.ServiceToken)),
		grpc.WithStreamInterceptor(forwardStream(n.ServiceToken)),
	)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	return conn, nil
}

func forwardUnary(serviceToken string) grpc.UnaryClientInterceptor {
	communitySlots := keysem.New(maxClientCallsPerCommunity)
	methodSlots := keysem.New(maxClientCalls)
	return func(
		ctx context.Context, name string, request, response any,
		conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		message, _ := request.(proto.Message)
		if err := input.CheckEncoding(message); err != nil {
			return err
		}
		rule := authz.Rules()[name]
		community := strings.ToLower(strings.TrimSpace(communityOf(message)))
		releaseCommunity, err := acquireSlot(ctx, communitySlots, name+" "+community, rule, clientQueueTimeout)
		if err != nil {
			return err
		}
		defer releaseCommunity()
		releaseMethod, err := acquireSlot(ctx, methodSlots, name, rule, clientQueueTimeout)
		if err != nil {
			return err
		}
		defer releaseMethod()
		ctx, cancel := context.WithTimeout(ctx, rule.Deadline)
		defer cancel()
		if err := invoke(outgoing(ctx, serviceToken), name, request, response, conn, options...); err != nil {
			return fmt.Errorf("call %s: %w", name, err)
		}
		return nil
	}
}

func forwardStream(serviceToken string) grpc.StreamClientInterceptor {
	return func(
		ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, name string, open grpc.Streamer, options ...grpc.CallOption,
	) (grpc.ClientStream, error) {
		ctx, cancel := context.WithTimeout(ctx, authz.Rules()[name].Deadline)
		stream, err := open(outgoing(ctx, serviceToken), desc, conn, name, append(options, grpc.OnFinish(func(error) { cancel() }))...)
		if err != nil {
			return nil, err
		}
		return encodingCheckedStream{stream}, nil
	}
}

func outgoing(ctx context.Context, serviceToken string) context.Context {
	ctx = origin.Outgoing(ctx, serviceToken)
	if parent := telemetry.Parent(ctx); parent != "" {
		return metadata.AppendToOutgoingContext(ctx, telemetry.ParentHeader, parent)
	}
	return ctx
}

type encodingCheckedStream struct{ grpc.ClientStream }

func (s encodingCheckedStream) SendMsg(request any) error {
	message, _ := request.(proto.Message)
	if err := input.CheckEncoding(message); err != nil {
		return err
	}
	return s.ClientStream.SendMsg(request)
}
