package indexer

import (
	"context"
	"slices"
	"sync"
)

// queue is a FIFO of communities without duplicates. It gives each community to one worker at a time.
type queue struct {
	mu      sync.Mutex
	changed *sync.Cond
	waiting []string
	queued  map[string]bool
	taken   map[string]bool
}

func newQueue() *queue {
	q := &queue{queued: map[string]bool{}, taken: map[string]bool{}}
	q.changed = sync.NewCond(&q.mu)
	return q
}

// add guarantees that a worker takes the community after this call, even if one has it now.
func (q *queue) add(communityID string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.queued[communityID] {
		q.queued[communityID] = true
		q.waiting = append(q.waiting, communityID)
		q.changed.Signal()
	}
}

func (q *queue) has(communityID string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.queued[communityID]
}

// take waits for the next community, which the caller must release. It returns false once ctx has ended.
func (q *queue) take(ctx context.Context) (communityID string, ok bool) {
	defer context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.changed.Broadcast()
	})()
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil {
		if i := slices.IndexFunc(q.waiting, func(id string) bool { return !q.taken[id] }); i >= 0 {
			communityID = q.waiting[i]
			q.waiting = slices.Delete(q.waiting, i, i+1)
			delete(q.queued, communityID)
			q.taken[communityID] = true
			return communityID, true
		}
		q.changed.Wait()
	}
	return "", false
}

func (q *queue) release(communityID string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.taken, communityID)
	q.changed.Signal()
}
