package indexer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

const recopyBatch = 1000

// share records which sections of an index belong on the network. It changes them only by a list
// fetched under the community's lock, so a replica that is behind cannot undo another's work.
func (ix *Indexer) share(ctx context.Context, queries *db.Queries, index db.Index) (db.Index, error) {
	list, err := ix.network.Known(ctx)
	if err != nil || slices.Equal(index.Sections, list.Sections(index)) {
		return index, err
	}
	list, err = ix.network.Fresh(ctx)
	if err != nil || slices.Equal(index.Sections, list.Sections(index)) {
		return index, err
	}
	return queries.ShareSections(ctx, list.Sections(index), index.ID)
}

// recopy brings the next batch of an index's copies into line with its sections, if those have changed.
func recopy(ctx context.Context, conn *pgx.Conn, index db.Index) (more bool, err error) {
	if index.RecopyAfter == nil {
		return false, nil
	}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		queries := db.New(tx)
		ids, err := queries.ListDocumentIDs(ctx, db.ListDocumentIDsParams{IndexID: index.ID, After: *index.RecopyAfter, RowLimit: recopyBatch})
		if err != nil {
			return err
		}
		var next *string
		if more = len(ids) == recopyBatch; more {
			next = &ids[len(ids)-1]
		}
		if err := queries.AdvanceRecopy(ctx, next, index.ID); err != nil {
			return err
		}
		return replaceCopies(ctx, queries, index.ID, ids, index.Sections)
	})
	if err != nil {
		return false, err
	}
	return more, db.New(conn).MergePendingCopies(ctx)
}

// replaceCopies drops these documents' copies, but for those in the kept sections, and makes the ones that are due.
// It locks statistics that all communities share, so it comes last in a transaction.
func replaceCopies(ctx context.Context, queries *db.Queries, indexID int32, ids, keptSections []string) error {
	dropped, err := queries.DeleteCopies(ctx, db.DeleteCopiesParams{IndexID: indexID, IDs: ids, KeptSections: keptSections})
	if err != nil {
		return err
	}
	made, err := queries.InsertCopies(ctx, indexID, ids)
	if err != nil || len(dropped)+len(made) == 0 {
		return err
	}
	change := tally{frequencies: map[string]int32{}}
	for _, row := range dropped {
		change.count(-1, row.TitleLength, row.BodyLength, row.Lexemes)
	}
	for _, row := range made {
		change.count(+1, row.TitleLength, row.BodyLength, row.Lexemes)
	}
	return change.save(ctx, queries, db.NetworkIndexID, nil)
}
