package indexer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// Redact deletes the recorded questions that have a redaction's text, and returns once the index has lost it too.
// For an erased person there is nothing to wait for, since only a document's row has its author's name.
func (ix *Indexer) Redact(ctx context.Context, r erasure.Redaction) error {
	if r.GetCommunityId() == "" {
		return nil
	}
	err := db.Durably(ctx, ix.pool, func(q *db.Queries) error { return q.DeleteQuestionsHaving(ctx, r.GetCommunityId(), r.GetOlds()) })
	if err != nil {
		return err
	}
	ix.eraseBy.Store(max(ix.eraseBy.Load(), r.GetPassStartedAt().GetSeconds()))
	for {
		ix.Enqueue(r.GetCommunityId())
		var isClean bool
		err := pgx.BeginTxFunc(ctx, ix.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
			isClean, err = ix.isClean(ctx, db.New(tx), r)
			return err
		})
		if err != nil || isClean {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func (ix *Indexer) isClean(ctx context.Context, queries *db.Queries, r erasure.Redaction) (bool, error) {
	live, err := queries.GetLiveIndex(ctx, r.GetCommunityId())
	if errors.Is(err, pgx.ErrNoRows) {
		return true, nil
	}
	if err != nil || live.WholeVersion() < r.GetContentVersion() {
		return false, err
	}
	changing, err := queries.ListChangingIndexes(ctx) // One that is being built or purged may have an old copy.
	if err != nil || slices.ContainsFunc(changing, func(index db.Index) bool { return index.CommunityID == live.CommunityID }) {
		return false, err
	}
	for _, id := range []int32{live.ID, db.NetworkIndexID} {
		segments, err := ix.store.Index(ctx, queries, id)
		if _, found := segments.FirstWithDeadRows(r.GetPassStartedAt().GetSeconds()); err != nil || found {
			return false, err
		}
	}
	return true, nil
}
