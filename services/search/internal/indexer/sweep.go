package indexer

import (
	"context"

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
	unlisted := make(map[string]db.Index, len(indexes))
	for _, index := range indexes {
		if index.State != db.Live {
			continue
		}
		if unlisted[index.CommunityID] = index; list.IsBehind(index) {
			ix.queue.add(index.CommunityID)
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
	return ix.queueNextRebuild(ctx, db.New(ix.pool))
}
