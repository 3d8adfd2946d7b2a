package indexer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// mergeTimeout frees the merger from a database that has stopped answering. The largest merges take seconds.
const mergeTimeout = 10 * time.Minute

// mergeWhenDue has its own goroutine, so that no new post waits for a merge.
func (ix *Indexer) mergeWhenDue(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-ix.written:
	case <-time.After(sweepInterval):
	}
	return ix.mergeEach(ctx)
}

// mergeEach makes one merge in each index that needs any, so that a large one does not hold up the others.
func (ix *Indexer) mergeEach(ctx context.Context) error {
	indexIDs, err := db.New(ix.pool).ListUnsettledIndexes(ctx)
	if err != nil {
		return err
	}
	var failures error
	for _, indexID := range indexIDs {
		if err := ix.merge(ctx, indexID); err != nil {
			failures = errors.Join(failures, fmt.Errorf("merge index %d: %w", indexID, err))
		}
	}
	return failures
}

func (ix *Indexer) merge(ctx context.Context, indexID int32) error {
	ctx, cancel := context.WithTimeout(ctx, mergeTimeout)
	defer cancel()
	return pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) error {
		merged, err := ix.store.Merge(ctx, db.New(tx), indexID, ix.eraseBy.Load())
		if merged && err == nil {
			ix.written.Send()
		}
		return err
	})
}
