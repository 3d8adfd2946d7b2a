package indexer

import (
	"context"
	"time"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
)

// sweep queues each community whose index is behind or outdated, or whose copies do not match the network's list.
// It also queues those that the feed no longer lists, so that the next pull finds them deleted.
func (ix *Indexer) sweep(ctx context.Context) (err error) {
	behind := map[string]progress{}
	defer func() {
		if err != nil {
			ix.lag.recordFailure(time.Now())
		} else {
			ix.lag.recordSweep(time.Now(), behind)
		}
	}()
	indexes, err := db.New(ix.pool).ListIndexes(ctx)
	if err != nil {
		return err
	}
	list, err := ix.network.Fresh(ctx)
	if err != nil {
		return err
	}
	unlisted := make(map[string]db.Index, len(indexes))
	rebuilding := map[string]bool{}
	for _, index := range indexes {
		if index.State == db.Building {
			rebuilding[index.CommunityID] = true
		}
		if index.State != db.Live {
			continue
		}
		unlisted[index.CommunityID] = index
		if list.IsBehind(index) {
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
			if indexed := unlisted[id].WholeVersion(); indexed != content.GetVersion() {
				behind[id] = progress{content.GetVersion(), indexed}
				ix.queue.add(id)
			}
			if index, exists := unlisted[id]; exists && !rebuilding[id] && isOutdated(index, content.GetLanguage()) {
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
