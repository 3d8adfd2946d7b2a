package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc/tap"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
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

type requestTimerKey struct{}

// limitCall gives a call its slot and its deadline. gRPC runs it before reading the request, and so before any interceptor.
func (s *Server) limitCall(ctx context.Context, info *tap.Info) (context.Context, error) {
	rule, declared := authz.Rules()[info.FullMethodName]
	if !declared {
		return ctx, nil
	}
	release, err := acquireSlot(ctx, s.slots, info.FullMethodName, rule, 0)
	if err != nil {
		s.calls.Refused(info.FullMethodName[1:], apierr.RateLimited)
		return ctx, apierr.Overloaded.GRPCStatus().Err()
	}
	ctx, cancel := context.WithTimeout(ctx, rule.Deadline)
	context.AfterFunc(ctx, release)
	return context.WithValue(ctx, requestTimerKey{}, time.AfterFunc(requestTimeout, cancel)), nil
}

// requestArrived stops the requestTimeout timer, so that only the RPC's own deadline applies.
func requestArrived(ctx context.Context) {
	timer, _ := ctx.Value(requestTimerKey{}).(*time.Timer)
	timer.Stop()
}
