package indexer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// batchTimeout frees a worker whose database has stopped answering.
const batchTimeout = 2 * time.Minute

// indexBatch indexes one batch, unless another replica holds the community's lock.
// That replica gets the same events, so it will index any further changes.
func (ix *Indexer) indexBatch(ctx context.Context, communityID string) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	conn, err := ix.pool.Acquire(ctx)
	if err != nil {
		return false, fmt.Errorf("acquire connection: %w", err)
	}
	defer conn.Release()

	queries := db.New(conn)
	defer func() {
		if queries.UnlockCommunities(ctx) != nil {
			_ = conn.Conn().Close(ctx) // The lock must not go back into the pool.
		}
	}()
	if locked, err := queries.TryLockCommunity(ctx, communityID); !locked {
		return false, err
	}
	return ix.advance(ctx, conn.Conn(), communityID)
}

// advance writes through the connection that holds the lock, so losing the lock also stops writes.
func (ix *Indexer) advance(ctx context.Context, conn *pgx.Conn, communityID string) (more bool, err error) {
	queries := db.New(conn)
	index, err := queries.GetLiveIndex(ctx, communityID)
	if errors.Is(err, pgx.ErrNoRows) {
		index, err = queries.CreateIndex(ctx, communityID)
	}
	if err != nil {
		return false, err
	}
	if more, err = ix.catchUp(ctx, conn, index); err != nil {
		return false, err
	}
	moreToRebuild, err := ix.rebuild(ctx, conn, index)
	return more || moreToRebuild, err
}

// catchUp applies one batch of network copying and one batch of content changes to an index.
func (ix *Indexer) catchUp(ctx context.Context, conn *pgx.Conn, index db.Index) (more bool, err error) {
	defer ix.written.Send()
	if index, err = ix.syncSharedSections(ctx, db.New(conn), index); err != nil {
		return false, err
	}
	moreToCopy, err := recopy(ctx, conn, index)
	if err != nil {
		return false, err
	}
	moreToPull, err := ix.pull(ctx, conn, index)
	return moreToCopy || moreToPull, err
}

func (ix *Indexer) pull(ctx context.Context, conn *pgx.Conn, index db.Index) (more bool, err error) {
	queries := db.New(conn)
	communityID := index.CommunityID
	batch, err := ix.feed.PullChanges(ctx, &communityv1.PullChangesRequest{
		CommunityId: communityID,
		After:       &communityv1.Checkpoint{Version: index.Version, DocumentId: index.DocumentID},
	})
	if apierr.Is(err, apierr.NotFound) {
		if err := queries.DeleteInsights(ctx, communityID); err != nil {
			return false, err
		}
		return false, queries.RetireIndexes(ctx, communityID)
	}
	if err != nil {
		return false, err
	}
	if isOutdated(index, batch.GetLanguage()) {
		if index, err = replaceOutdated(ctx, queries, index, batch.GetLanguage()); err != nil {
			return false, err
		}
	}
	switch next := batch.GetNext(); {
	case index.State == db.Retired:
		return true, nil
	case next.GetVersion() < index.Version:
		ix.Log.WarnContext(ctx, "the index is ahead of the content, as after a restore, and will be rebuilt", "community_id", communityID)
		return true, queries.RetireIndexes(ctx, communityID)
	case next.GetVersion() == index.Version && next.GetDocumentId() == index.DocumentID:
		return false, nil
	default:
		return batch.GetMore(), apply(ctx, conn, index, batch)
	}
}
