// Package store keeps segments in Postgres, and caches them in memory.
// Segments are immutable, so the cache is never stale and replicas need no coordination.
package store

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// Store reads and merges segments. Each method works in the transaction of the queries that it is given.
type Store struct {
	cache *cache
	// loading keeps many searches from decoding the same large headers at once.
	loading [16]sync.Mutex
}

// New returns a store with a cache of about cacheBytes.
func New(cacheBytes int) *Store { return &Store{cache: newCache(cacheBytes)} }

// Index returns an index as the transaction sees it.
func (s *Store) Index(ctx context.Context, queries *db.Queries, indexID int32) (segment.Index, error) {
	ids, err := queries.ListSegments(ctx, indexID)
	if err != nil {
		return nil, err
	}
	if cached := s.cache.getIndex(indexID); slices.Equal(idsOf(cached), ids) {
		return cached, nil
	}
	loading := &s.loading[uint32(indexID)%uint32(len(s.loading))]
	loading.Lock()
	defer loading.Unlock()

	known := map[string]*segment.Segment{}
	for _, seg := range s.cache.getIndex(indexID) {
		known[seg.ID.String()] = seg.Segment
	}
	segments := make([]*segment.Segment, len(ids))
	for i, id := range ids {
		segments[i] = known[id]
		if segments[i] == nil {
			if segments[i], err = load(ctx, queries, id); err != nil {
				return nil, err
			}
		}
	}
	index := segment.NewIndex(segments)
	s.cache.putIndex(indexID, index)
	return index, nil
}

func load(ctx context.Context, queries *db.Queries, id string) (*segment.Segment, error) {
	header, err := queries.GetHeader(ctx, id)
	if err != nil {
		return nil, err
	}
	return segment.Decode(uuid.MustParse(id), header)
}

// Blocks returns blocks in the order of their ids, with at most one query.
func (s *Store) Blocks(ctx context.Context, queries *db.Queries, ids []segment.BlockID) ([]segment.Block, error) {
	blocks := s.cache.getBlocks(ids)
	missing := map[segment.BlockID]int{}
	var segmentIDs []string
	var ordinals []int32
	for i, id := range ids {
		if _, asked := missing[id]; blocks[i] == nil && !asked {
			missing[id] = len(ordinals)
			segmentIDs = append(segmentIDs, id.Segment.String())
			ordinals = append(ordinals, id.Ordinal)
		}
	}
	if len(missing) == 0 {
		return blocks, ctx.Err()
	}
	fetched, err := queries.GetBlocks(ctx, segmentIDs, ordinals)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		if blocks[i] == nil {
			blocks[i] = fetched[missing[id]]
			if blocks[i] == nil {
				return nil, missingBlockError(id)
			}
			s.cache.putBlock(id, blocks[i])
		}
	}
	return blocks, nil
}

func missingBlockError(id segment.BlockID) error {
	return fmt.Errorf("block %d of segment %s is missing: run `hamlet reindex`", id.Ordinal, id.Segment)
}

func idsOf(index segment.Index) []string {
	ids := make([]string, len(index))
	for i, seg := range index {
		ids[i] = seg.ID.String()
	}
	return ids
}
