package indexer

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// mergeTimeout frees the merger from a database that has stopped answering. The largest merges take seconds.
const mergeTimeout = 10 * time.Minute

// keepMerging has a goroutine to itself, so that no new post waits for a merge.
func (ix *Indexer) keepMerging(ctx context.Context) {
	for {
		if err := ix.mergeEach(ctx); err != nil && ctx.Err() == nil {
			ix.log.WarnContext(ctx, "merging will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ix.written:
		case <-time.After(sweepInterval):
		}
	}
}

// mergeEach makes one merge in each index that needs any, so that a large one does not hold up the others.
func (ix *Indexer) mergeEach(ctx context.Context) error {
	indexIDs, failures := db.New(ix.pool).ListUnsettledIndexes(ctx)
	for _, indexID := range indexIDs {
		failures = errors.Join(failures, ix.merge(ctx, indexID))
	}
	return failures
}

func (ix *Indexer) merge(ctx context.Context, indexID int32) error {
	ctx, cancel := context.WithTimeout(ctx, mergeTimeout)
	defer cancel()
	return pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) error {
		merged, err := ix.store.Merge(ctx, db.New(tx), indexID)
		if merged && err == nil {
			ix.written.Send()
		}
		return err
	})
}
