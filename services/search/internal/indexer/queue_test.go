package indexer

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQueueIsRoundRobin(t *testing.T) {
	t.Parallel()
	q := newQueue()
	next := func() string {
		id, _ := q.take(t.Context())
		return id
	}
	q.add("large")
	q.add("large")
	assert.Equal(t, "large", next())

	q.add("large")
	q.add("small")
	assert.Equal(t, "small", next(), "a community has one worker at a time")

	q.release("large")
	assert.Equal(t, "large", next(), "a change during a batch queues the community again")
	q.release("large")
	assert.Empty(t, q.waiting, "adding twice queues once")
}

func TestQueueStopsWaitingWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, ok := newQueue().take(ctx)
	assert.False(t, ok)
}
