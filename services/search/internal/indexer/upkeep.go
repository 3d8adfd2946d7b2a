package indexer

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// sweep gives a turn to each community whose index differs from its content, or whose copies from the network's list.
// One that is no longer listed gets a turn too, in which the feed says that it is gone.
func (ix *Indexer) sweep(ctx context.Context) error {
	indexes, err := db.New(ix.pool).ListIndexes(ctx)
	if err != nil {
		return err
	}
	list, err := ix.network.Fresh(ctx)
	if err != nil {
		return err
	}
	for _, index := range list.Unsettled(indexes) {
		if index.State != "retired" {
			ix.queue.add(index.CommunityID)
		}
	}
	unlisted := make(map[string]db.Index, len(indexes))
	for _, index := range indexes {
		if index.State == "live" {
			unlisted[index.CommunityID] = index
		}
	}
	for request := (&communityv1.ListContentVersionsRequest{}); ; {
		page, err := ix.feed.ListContentVersions(ctx, request)
		if err != nil {
			return err
		}
		if len(page.GetVersions()) == 0 {
			break
		}
		for _, content := range page.GetVersions() {
			id := content.GetCommunityId()
			if index := unlisted[id]; index.Version != content.GetVersion() || index.DocumentID != "" {
				ix.queue.add(id)
			}
			delete(unlisted, id)
			request.AfterCommunityId = id
		}
	}
	for id := range unlisted {
		ix.queue.add(id)
	}
	return nil
}

// purge clears retired indexes away, in short transactions.
func (ix *Indexer) purge(ctx context.Context) error {
	for {
		err := pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) error { return purgeSome(ctx, db.New(tx)) })
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func purgeSome(ctx context.Context, queries *db.Queries) error {
	indexID, err := queries.ClaimRetiredIndex(ctx)
	if err != nil {
		return err
	}
	ids, err := queries.PurgeDocuments(ctx, indexID)
	if err != nil {
		return err
	}
	if len(ids) > 0 {
		return replaceCopies(ctx, queries, indexID, ids, nil)
	}
	if purged, err := queries.PurgeTerms(ctx, indexID); err != nil || purged > 0 {
		return err
	}
	return queries.DeleteIndex(ctx, indexID)
}
