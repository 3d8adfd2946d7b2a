package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// Append adds a segment to the end of an index, and returns the numbers that its documents were given.
// The caller must be the index's only writer until it commits.
func Append(ctx context.Context, queries *db.Queries, indexID int32, built *segment.Builder, supersedes []int64) ([]int64, error) {
	header, blocks := built.Finish()
	header.Supersedes = supersedes
	if header.Empty() {
		return nil, nil
	}
	drawn, err := queries.DrawNumbers(ctx, int32(1+header.Len()))
	if err != nil {
		return nil, err
	}
	header.Numbers = drawn[1:]
	w := newWriter(queries, indexID)
	if err := w.writeBlocks(ctx, blocks); err != nil {
		return nil, err
	}
	return header.Numbers, w.finish(ctx, header, drawn[0])
}

// Merge runs an index's next merge. A segment that was written by eraseBy, a Unix time, is due if it has any dead row.
// It returns false if none is due, or if another replica holds the lock.
func (s *Store) Merge(ctx context.Context, queries *db.Queries, indexID int32, eraseBy int64) (merged bool, err error) {
	if locked, err := queries.TryLockSegments(ctx, indexID); !locked {
		return false, err
	}
	index, err := s.Index(ctx, queries, indexID)
	if err != nil {
		return false, err
	}
	run, due := index.NextMerge(time.Now())
	if !due {
		run, due = index.FirstWithDeadRows(eraseBy)
	}
	if !due && index.HasDeadRows() {
		return false, nil
	}
	if !due {
		return false, queries.SettleSegments(ctx, idsOf(index))
	}
	w := newWriter(queries, indexID)
	header, err := index.Merge(run, segment.Stream{
		Read:  func(from segment.BlockID) ([]segment.Block, error) { return readBlocks(ctx, queries, from) },
		Write: func(blocks []segment.Block) error { return w.writeBlocks(ctx, blocks) },
	})
	if err != nil {
		return false, err
	}
	position, err := queries.DeleteSegments(ctx, idsOf(index[run.From:run.To]))
	if err != nil || header.Empty() {
		return true, err
	}
	return true, w.finish(ctx, header, position)
}

// readBlocks bypasses the cache, since the merge is about to delete these blocks.
func readBlocks(ctx context.Context, queries *db.Queries, from segment.BlockID) ([]segment.Block, error) {
	contents, err := queries.ListBlocks(ctx, from.Segment.String(), from.Ordinal)
	if err != nil {
		return nil, err
	}
	if len(contents) == 0 {
		return nil, missingBlockError(from)
	}
	blocks := make([]segment.Block, len(contents))
	for i, content := range contents {
		blocks[i] = content
	}
	return blocks, nil
}

// writer stores one new segment.
type writer struct {
	queries *db.Queries
	id      string
	indexID int32
	blocks  int32
}

func newWriter(queries *db.Queries, indexID int32) *writer {
	return &writer{queries: queries, id: uuid.NewString(), indexID: indexID}
}

func (w *writer) writeBlocks(ctx context.Context, blocks []segment.Block) error {
	rows := make([]db.InsertBlocksParams, len(blocks))
	for i, block := range blocks {
		rows[i] = db.InsertBlocksParams{SegmentID: w.id, Ordinal: w.blocks, Content: block}
		w.blocks++
	}
	if _, err := w.queries.InsertBlocks(ctx, rows); err != nil {
		return fmt.Errorf("insert segment blocks: %w", err)
	}
	return nil
}

func (w *writer) finish(ctx context.Context, header segment.Header, position int64) error {
	header.Written = time.Now().Unix()
	encoded, err := header.Encode()
	if err != nil {
		return err
	}
	return w.queries.InsertSegment(ctx, db.InsertSegmentParams{ID: w.id, IndexID: w.indexID, Position: position, Header: encoded})
}
