//go:build chaos

package chaos_test

import (
	"sync"
	"sync/atomic"
)

// fate is what must have become of a post.
type fate int

const (
	// Its client gave up before it had an answer.
	unknown fate = iota
	published
	rejected
	deleted
)

// entry is one post, as its client was told of it. Its content starts with its mark, which no other has.
type entry struct {
	mark, content string
	// noun is "topic" or "reply".
	noun, id       string
	fate           fate
	held           bool
	edited, solves bool
}

// ledger is all that the clients have been promised. Each changes only its own entries.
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
