//go:build chaos

package chaos_test

import (
	"sync"
	"sync/atomic"
)

// fate is a post's expected final state.
type fate int

const (
	// Its client gave up before it had an answer.
	unknown fate = iota
	published
	rejected
	deleted
)

// entry is one post, as acknowledged to its client. Its content starts with a unique marker.
type entry struct {
	marker, content string
	// noun is "topic" or "reply".
	noun, id       string
	fate           fate
	held           bool
	edited, solves bool
}

// ledger records the clients' writes. Each client changes only its own entries.
type ledger struct {
	mutex   sync.Mutex
	entries []*entry

	writes, repeated, abandoned atomic.Int64
}

func (l *ledger) add(e *entry) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.entries = append(l.entries, e)
}

func (l *ledger) acknowledged() int { return int(l.writes.Load()) }
