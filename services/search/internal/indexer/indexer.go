// Package indexer keeps each community's index up to date, by pulling the changes after a checkpoint.
// An event only triggers a pull, so late, duplicate and lost events are harmless.
package indexer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/platform/periodic"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/internal/platform/wake"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/search/internal/network"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

const (
	// An import occupies one worker. Each worker holds a connection while it indexes a batch.
	workers       = 3
	sweepInterval = 3 * time.Second
	maxRest       = 250 * time.Millisecond
)

// Indexer is one replica's indexing workers and background jobs.
type Indexer struct {
	telemetry.Telemetry
	pool    *pgxpool.Pool
	feed    communityv1.FeedServiceClient
	network *network.Directory
	store   *store.Store
	queue   *queue
	lag     lag
	// written is sent when there may be segments that the merger has not seen.
	written wake.Signal
	// eraseBy is when the latest pass of a redaction started, in Unix seconds.
	eraseBy atomic.Int64
}

// New returns an indexer that does nothing until it is run.
func New(
	t telemetry.Telemetry, pool *pgxpool.Pool, feed communityv1.FeedServiceClient, directory *network.Directory, segments *store.Store,
) *Indexer {
	ix := &Indexer{Telemetry: t, pool: pool, feed: feed, network: directory, store: segments, queue: newQueue(), written: wake.New()}
	t.Gauge("hamlet_index_lag_seconds", "How long the oldest change has waited to be indexed, since a sweep first saw it.",
		func(context.Context) (float64, error) { return ix.lag.at(time.Now()).Seconds(), nil })
	return ix
}

// HandleEvent queues the event's community, if its content changed.
func (ix *Indexer) HandleEvent(event *eventsv1.Event) {
	if event.GetContentVersion() > 0 {
		ix.queue.add(event.GetCommunityId())
	}
}

// Enqueue queues a community for indexing, without waiting for the next sweep.
func (ix *Indexer) Enqueue(communityID string) { ix.queue.add(communityID) }

// Run indexes until ctx ends. Whatever fails is tried again at the next sweep.
func (ix *Indexer) Run(ctx context.Context) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { ix.work(ctx) })
	}
	running.Go(func() { periodic.Job(ix.Telemetry, "the sweep of the indexes", sweepInterval, ix.sweep)(ctx) })
	running.Go(func() { periodic.Job(ix.Telemetry, "the purge of retired indexes", sweepInterval, ix.purge)(ctx) })
	running.Go(func() { periodic.Job(ix.Telemetry, "merging the indexes", 0, ix.mergeWhenDue)(ctx) })
	running.Wait()
}

func (ix *Indexer) work(ctx context.Context) {
	for {
		communityID, ok := ix.queue.take(ctx)
		if !ok {
			return
		}
		start := time.Now()
		more, err := ix.indexBatch(ctx, communityID)
		if err != nil && ctx.Err() == nil {
			ix.Log.WarnContext(ctx, "indexing will be tried again", "community_id", communityID, "error", err)
		} else if more {
			ix.queue.add(communityID)
		}
		if more || !ix.queue.has(communityID) {
			ix.queue.release(communityID)
			continue
		}
		// The community is busy. A batch costs about as much for one change as for many, so let some gather.
		time.AfterFunc(min(10*time.Since(start), maxRest), func() { ix.queue.release(communityID) })
	}
}
