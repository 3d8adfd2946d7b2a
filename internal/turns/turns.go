// Package turns bounds how much of one kind of work is under way at once.
package turns

import (
	"context"
	"sync"
)

// ByKey lets so many go on at once for each key. It keeps nothing for a key that nobody has or awaits.
type ByKey struct {
	mutex  sync.Mutex
	each   int
	queues map[string]*queue
}

type queue struct {
	admitted chan struct{}
	length   int
}

// New returns turns of which each key has so many.
func New(each int) *ByKey { return &ByKey{each: each, queues: map[string]*queue{}} }

// Take waits for a turn until ctx ends. One that is free is taken even after that.
func (b *ByKey) Take(ctx context.Context, key string) (end func(), err error) {
	own := b.resize(key, +1)
	end = func() {
		<-own.admitted
		b.resize(key, -1)
	}
	select {
	case own.admitted <- struct{}{}:
		return end, nil
	default:
	}
	select {
	case own.admitted <- struct{}{}:
		return end, nil
	case <-ctx.Done():
		b.resize(key, -1)
		return nil, ctx.Err()
	}
}

func (b *ByKey) resize(key string, by int) *queue {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	own := b.queues[key]
	if own == nil {
		own = &queue{admitted: make(chan struct{}, b.each)}
		b.queues[key] = own
	}
	if own.length += by; own.length == 0 {
		delete(b.queues, key)
	}
	return own
}
