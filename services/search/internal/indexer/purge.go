package indexer

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// purge deletes retired indexes, in short transactions.
func (ix *Indexer) purge(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) (err error) {
			more, err = purgeSome(ctx, db.New(tx))
			return err
		})
	}
	return err
}

func purgeSome(ctx context.Context, queries *db.Queries) (more bool, err error) {
	indexID, err := queries.ClaimRetiredIndex(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	copies, err := queries.PurgeDocuments(ctx, indexID)
	if err != nil {
		return false, err
	}
	if len(copies) > 0 {
		_, err := replaceCopies(ctx, queries, &segment.Builder{}, copies)
		return true, err
	}
	if locked, err := queries.TryLockSegments(ctx, indexID); !locked {
		return false, err
	}
	segments, err := queries.ListSegments(ctx, indexID)
	if err != nil {
		return false, err
	}
	if len(segments) > 0 {
		_, err := queries.DeleteSegments(ctx, segments[:1])
		return true, err
	}
	return true, queries.DeleteIndex(ctx, indexID)
}
