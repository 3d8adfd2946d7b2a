package indexer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

// syncSharedSections records which sections of an index belong on the network. It changes them only from a list
// fetched under the community's lock, so a replica with a stale list cannot undo another's work.
func (ix *Indexer) syncSharedSections(ctx context.Context, queries *db.Queries, index db.Index) (db.Index, error) {
	list, err := ix.network.Cached(ctx)
	if err != nil || slices.Equal(index.Sections, list.Sections(index)) {
		return index, err
	}
	list, err = ix.network.Fresh(ctx)
	if err != nil || slices.Equal(index.Sections, list.Sections(index)) {
		return index, err
	}
	return queries.ShareSections(ctx, list.Sections(index), index.ID)
}

// recopy adds and removes the network copies of the next batch of documents, if the shared sections have changed.
func recopy(ctx context.Context, conn *pgx.Conn, index db.Index) (more bool, err error) {
	if index.RecopyAfter == nil {
		return false, nil
	}
	documents, err := db.New(conn).ListDocumentsAfter(ctx, index.ID, *index.RecopyAfter)
	if err != nil {
		return false, err
	}
	if len(documents) == 0 {
		return false, db.New(conn).AdvanceRecopy(ctx, nil, index.ID)
	}
	var copies segment.Builder
	var joining, leaving []int64
	var oldCopies []*int64
	for _, d := range documents {
		switch shared := slices.Contains(index.Sections, d.SectionID); {
		case shared && d.CopyNumber == nil:
			copies.Add(analyse(index, d))
			joining = append(joining, d.Number)
		case !shared && d.CopyNumber != nil:
			leaving = append(leaving, d.Number)
			oldCopies = append(oldCopies, d.CopyNumber)
		}
	}
	return true, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		queries := db.New(tx)
		copyNumbers, err := replaceCopies(ctx, queries, &copies, oldCopies)
		if err != nil {
			return err
		}
		if err := queries.SetCopyNumbers(ctx, copyNumbers, slices.Concat(joining, leaving)); err != nil {
			return err
		}
		return queries.AdvanceRecopy(ctx, &documents[len(documents)-1].ID, index.ID)
	})
}

// replaceCopies updates the network's index, and returns the new copies' numbers. old has nil for a document
// that had no copy. It takes a lock that all communities share, so call it late in a transaction.
func replaceCopies(ctx context.Context, queries *db.Queries, copies *segment.Builder, old []*int64) ([]int64, error) {
	var superseded []int64
	for _, number := range old {
		if number != nil {
			superseded = append(superseded, *number)
		}
	}
	if copies.Len()+len(superseded) == 0 {
		return nil, nil
	}
	if err := queries.LockNetwork(ctx); err != nil {
		return nil, err
	}
	return store.Append(ctx, queries, db.NetworkIndexID, copies, superseded)
}
