package rpc

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
)

// Each RPC has turns of its own, so that one that is slow or flooded holds up no other.
const (
	// A part has this many calls of an RPC under way, which bounds the answers that can pile up for it. More wait a little.
	turnsToCall    = 32
	patienceToCall = 2 * time.Second
	// A server answers this many at once. More cannot wait, since their requests would fill its memory.
	turnsToServe = 256
)

// method is an RPC as one server or one connection has it.
type method struct {
	name string
	rule authz.Rule
	// turns has an entry for each call under way.
	turns chan struct{}
}

// takeTurn gives none to a call that may wait for news, which holds little and whose handler has its own limit.
func (m method) takeTurn(ctx context.Context, patience time.Duration) (end func(), err error) {
	if m.rule.Waits {
		return func() {}, nil
	}
	end = func() { <-m.turns }
	select {
	case m.turns <- struct{}{}:
		return end, nil
	default:
	}
	select {
	case m.turns <- struct{}{}:
		return end, nil
	case <-time.After(patience):
		return nil, apierr.Overloaded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
