package rpc

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/keysem"
)

// Each RPC has turns of its own, so that one that is slow or flooded holds up no other.
const (
	// A part has this many calls of an RPC under way, which bounds the answers that can pile up for it. More wait a little.
	turnsToCall    = 32
	patienceToCall = 2 * time.Second
	// A community whose writes are held up leaves the rest to the others.
	turnsOfCommunity = 24
	// A server answers this many at once. More cannot wait, since their requests would fill its memory.
	turnsToServe = 256
)

// takeTurn gives none to a call that may wait for news, which holds little and whose handler has its own limit.
func takeTurn(ctx context.Context, from *keysem.Semaphore, key string, rule authz.Rule, patience time.Duration) (end func(), err error) {
	if rule.Waits {
		return func() {}, nil
	}
	waiting, stop := context.WithTimeoutCause(ctx, patience, apierr.Overloaded)
	defer stop()
	if end, err = from.Acquire(waiting, key); err != nil {
		return nil, context.Cause(waiting)
	}
	return end, nil
}

// communityOf is the slug that a request names, if any.
func communityOf(request proto.Message) string {
	if named, ok := request.(interface{ GetCommunity() string }); ok {
		return named.GetCommunity()
	}
	return ""
}
