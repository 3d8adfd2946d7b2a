// Package indexer keeps each community's index abreast of its content, by pulling what changed after a checkpoint.
// An event only says that it is time to pull, so none can do harm by coming late, twice or never.
package indexer

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/search/internal/network"
)

const (
	// An import occupies one worker. Each holds a connection during its turn.
	workers       = 3
	sweepInterval = 3 * time.Second
)

// Indexer is one replica's share of the work.
type Indexer struct {
	log     *slog.Logger
	pool    *pgxpool.Pool
	feed    communityv1.FeedServiceClient
	network *network.Directory
	queue   *queue
}

// New returns an indexer that does nothing until it is run.
func New(log *slog.Logger, pool *pgxpool.Pool, feed communityv1.FeedServiceClient, directory *network.Directory) *Indexer {
	return &Indexer{log: log, pool: pool, feed: feed, network: directory, queue: newQueue()}
}

// Notice brings a community's next turn forward, if the event changed its content.
func (ix *Indexer) Notice(event *eventsv1.Event) {
	if event.GetContentVersion() > 0 {
		ix.queue.add(event.GetCommunityId())
	}
}

// Hurry brings a community's next turn forward.
func (ix *Indexer) Hurry(communityID string) { ix.queue.add(communityID) }

// Run indexes until ctx ends. Whatever fails is tried again at the next sweep.
func (ix *Indexer) Run(ctx context.Context) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { ix.work(ctx) })
	}
	running.Go(func() { ix.repeat(ctx, "sweep", ix.sweep) })
	running.Go(func() { ix.repeat(ctx, "purge", ix.purge) })
	running.Wait()
}

func (ix *Indexer) work(ctx context.Context) {
	for {
		communityID, ok := ix.queue.take(ctx)
		if !ok {
			return
		}
		more, err := ix.turn(ctx, communityID)
		if err != nil && ctx.Err() == nil {
			ix.log.WarnContext(ctx, "indexing will be tried again", "community_id", communityID, "error", err)
		} else if more {
			ix.queue.add(communityID)
		}
		ix.queue.release(communityID)
	}
}

func (ix *Indexer) repeat(ctx context.Context, name string, job func(context.Context) error) {
	for {
		if err := job(ctx); err != nil && ctx.Err() == nil {
			ix.log.WarnContext(ctx, "index upkeep will be tried again", "job", name, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepInterval):
		}
	}
}
