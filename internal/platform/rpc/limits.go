package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc/tap"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/keysem"
)

// Each RPC has its own limits on concurrent calls, so that one that is slow or flooded holds up no other.
const (
	// maxServedCalls is a server's limit. Further calls cannot wait, since their requests would fill its memory.
	maxServedCalls = 256
	// maxClientCalls bounds the responses that can pile up for a client. Further calls wait for clientQueueTimeout.
	maxClientCalls     = 32
	clientQueueTimeout = 2 * time.Second
	// maxClientCallsPerCommunity leaves slots for other communities while one's writes are blocked.
	maxClientCallsPerCommunity = 24

	// requestTimeout keeps a client that opens a call and sends nothing from holding its slot until the RPC's deadline.
	requestTimeout = 10 * time.Second
)

// acquireSlot waits up to timeout for a slot. A long poll needs none: it holds little memory, and its handler has its own limit.
func acquireSlot(ctx context.Context, slots *keysem.Semaphore, key string, rule authz.Rule, timeout time.Duration) (func(), error) {
	if rule.LongPoll {
		return func() {}, nil
	}
	waiting, stop := context.WithTimeoutCause(ctx, timeout, apierr.Overloaded)
	defer stop()
	release, err := slots.Acquire(waiting, key)
	if err != nil {
		return nil, context.Cause(waiting)
	}
	return release, nil
}

// pendingCall is a call whose request has yet to arrive.
type pendingCall struct {
	timeout *time.Timer
	release func()
	// keepSlot stops the slot from being released when the call's context ends. It is false if that has happened.
	keepSlot func() bool
}

type pendingCallKey struct{}

// limitCall gives a call its slot and its deadline. gRPC runs it before reading the request, and so before any interceptor.
func (s *Server) limitCall(ctx context.Context, info *tap.Info) (context.Context, error) {
	rule, declared := authz.Rules()[info.FullMethodName]
	if !declared {
		return ctx, nil
	}
	key := info.FullMethodName
	if rule.IsInternal() && !origin.Incoming(ctx, s.tokens).FromComponent {
		key += " without the service token" // It will be refused, and must not take a component's slot meanwhile.
	}
	release, err := acquireSlot(ctx, s.slots, key, rule, 0)
	if err != nil {
		s.calls.Refused(info.FullMethodName[1:], apierr.RateLimited)
		return ctx, apierr.Overloaded.GRPCStatus().Err()
	}
	ctx, cancel := context.WithTimeout(ctx, rule.Deadline)
	pending := pendingCall{timeout: time.AfterFunc(requestTimeout, cancel), release: release, keepSlot: context.AfterFunc(ctx, release)}
	return context.WithValue(ctx, pendingCallKey{}, pending), nil
}

// holdSlot keeps the call's slot until its handler returns, even if the client leaves first.
func holdSlot(ctx context.Context, _ *call, next func(context.Context) error) error {
	pending, _ := ctx.Value(pendingCallKey{}).(pendingCall)
	pending.timeout.Stop()
	if !pending.keepSlot() {
		return ctx.Err()
	}
	defer pending.release()
	return next(ctx)
}
