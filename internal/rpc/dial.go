package rpc

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/input"
	"github.com/hamlet/hamlet/internal/origin"
)

// Dial connects one part to another, lazily, so that parts start in any order.
// Each call carries its context's origin, the service token and its RPC's deadline.
//
// Calls take turns among the replicas: those in a comma-separated list, or those that one name resolves to.
func Dial(address, serviceToken string) (*grpc.ClientConn, error) {
	target, replicas := "dns:///"+address, manual.NewBuilderWithScheme("replicas")
	if strings.Contains(address, ",") {
		var state resolver.State
		for replica := range strings.SplitSeq(address, ",") {
			state.Addresses = append(state.Addresses, resolver.Address{Addr: replica})
		}
		replicas.InitialState(state)
		target = "replicas:///hamlet"
	}
	conn, err := grpc.NewClient(target,
		grpc.WithResolvers(replicas),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(windowBytes),
		// The default waits up to two minutes, long after a part has come back.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		}),
		grpc.WithUnaryInterceptor(forwardUnary(serviceToken)),
		grpc.WithStreamInterceptor(forwardStream(serviceToken)),
	)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	return conn, nil
}

func forwardUnary(serviceToken string) grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		message, _ := request.(proto.Message)
		if err := input.CheckEncoding(message); err != nil {
			return err
		}
		if rule, err := authz.RuleFor(method); err == nil {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, rule.Deadline)
			defer cancel()
		}
		return invoke(origin.Outgoing(ctx, serviceToken), method, request, response, conn, options...)
	}
}

func forwardStream(serviceToken string) grpc.StreamClientInterceptor {
	return func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
		stream, err := open(origin.Outgoing(ctx, serviceToken), desc, conn, method, options...)
		if err != nil {
			return nil, err
		}
		return encodingChecked{stream}, nil
	}
}

type encodingChecked struct{ grpc.ClientStream }

func (s encodingChecked) SendMsg(request any) error {
	message, _ := request.(proto.Message)
	if err := input.CheckEncoding(message); err != nil {
		return err
	}
	return s.ClientStream.SendMsg(request)
}
