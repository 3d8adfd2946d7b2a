package write

import (
	"context"
	"sync"
)

// atTheDatabase is how many of one community's changes hold a connection: one at work, and one ready to follow.
const atTheDatabase = 2

// queues keeps the rest of a busy community's changes waiting here, where they take no connection from other communities.
type queues struct {
	mutex sync.Mutex
	byKey map[string]*queue
}

type queue struct {
	admitted chan struct{}
	length   int
}

func (q *queues) wait(ctx context.Context, key string) (leave func(), err error) {
	own := q.resize(key, +1)
	select {
	case own.admitted <- struct{}{}:
		return func() {
			<-own.admitted
			q.resize(key, -1)
		}, nil
	case <-ctx.Done():
		q.resize(key, -1)
		return nil, ctx.Err()
	}
}

func (q *queues) resize(key string, by int) *queue {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.byKey == nil {
		q.byKey = map[string]*queue{}
	}
	own := q.byKey[key]
	if own == nil {
		own = &queue{admitted: make(chan struct{}, atTheDatabase)}
		q.byKey[key] = own
	}
	if own.length += by; own.length == 0 {
		delete(q.byKey, key)
	}
	return own
}
