// Package keysem is a semaphore for each key.
package keysem

import (
	"context"
	"sync"
)

// Semaphore has a fixed number of slots per key. A key uses memory only while it is held or awaited.
type Semaphore struct {
	mutex       sync.Mutex
	slotsPerKey int
	queues      map[string]*queue
}

type queue struct {
	slots chan struct{}
	// length counts the holders and the waiters.
	length int
}

// New returns a semaphore with n slots per key.
func New(n int) *Semaphore {
	return &Semaphore{slotsPerKey: n, queues: map[string]*queue{}}
}

// Acquire waits for a slot until ctx ends. A free slot is acquired even if ctx has ended already.
func (s *Semaphore) Acquire(ctx context.Context, key string) (release func(), err error) {
	q := s.resize(key, +1)
	release = func() {
		<-q.slots
		s.resize(key, -1)
	}
	select {
	case q.slots <- struct{}{}:
		return release, nil
	default:
	}
	select {
	case q.slots <- struct{}{}:
		return release, nil
	case <-ctx.Done():
		s.resize(key, -1)
		return nil, ctx.Err()
	}
}

func (s *Semaphore) resize(key string, by int) *queue {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	q := s.queues[key]
	if q == nil {
		q = &queue{slots: make(chan struct{}, s.slotsPerKey)}
		s.queues[key] = q
	}
	q.length += by
	if q.length == 0 {
		delete(s.queues, key)
	}
	return q
}
