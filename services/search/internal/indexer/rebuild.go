package indexer

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// rebuild advances the community's replacement index by one batch, if it is the next to be rebuilt. It pulls after
// the live index does, so once it has caught up it is at least as new, and replaces the live index atomically.
func (ix *Indexer) rebuild(ctx context.Context, conn *pgx.Conn, live db.Index) (more bool, err error) {
	building, err := db.New(conn).NextRebuild(ctx)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && building.CommunityID != live.CommunityID {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if more, err := ix.catchUp(ctx, conn, building); more || err != nil {
		return more, err
	}
	return false, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		queries := db.New(tx)
		if err := queries.RetireIndex(ctx, live.ID); err != nil {
			return err
		}
		if err := queries.PromoteIndex(ctx, building.ID); err != nil {
			return err
		}
		return ix.queueNextRebuild(ctx, queries)
	})
}

// queueNextRebuild starts one community at a time, which leaves workers for new posts and needs little spare disk.
func (ix *Indexer) queueNextRebuild(ctx context.Context, queries *db.Queries) error {
	next, err := queries.NextRebuild(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err == nil {
		ix.queue.add(next.CommunityID)
	}
	return err
}
