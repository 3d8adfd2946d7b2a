package indexer

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/lexeme"
)

// apply replaces a batch's documents, and moves the statistics and the checkpoint in the same transaction.
func apply(ctx context.Context, conn *pgx.Conn, index db.Index, batch *communityv1.PullChangesResponse) error {
	change := tally{frequencies: map[string]int32{}}
	var ids []string
	var rows []db.InsertDocumentsParams
	for _, document := range batch.GetDocuments() {
		ids = append(ids, document.GetId())
		if !document.GetDeleted() {
			row := newRow(index.ID, document)
			rows = append(rows, row)
			change.count(+1, row.TitleLength, row.BodyLength, row.Lexemes)
		}
	}
	mayHaveCopies := len(index.Sections) > 0 || index.RecopyAfter != nil
	err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		queries := db.New(tx)
		replaced, err := queries.DeleteDocuments(ctx, index.ID, ids)
		if err != nil {
			return err
		}
		for _, row := range replaced {
			change.count(-1, row.TitleLength, row.BodyLength, row.Lexemes)
		}
		if _, err := queries.InsertDocuments(ctx, rows); err != nil {
			return err
		}
		if err := change.save(ctx, queries, index.ID, batch.GetNext()); err != nil || !mayHaveCopies {
			return err
		}
		return replaceCopies(ctx, queries, index.ID, ids, nil)
	})
	if err == nil && mayHaveCopies {
		err = db.New(conn).MergePendingCopies(ctx)
	}
	if err != nil {
		return err
	}
	return db.New(conn).MergePendingLexemes(ctx)
}

// tally is what a batch changes in an index's statistics.
type tally struct {
	documents, titleLength, bodyLength int64
	frequencies                        map[string]int32
}

func (t *tally) count(sign, titleLength, bodyLength int32, lexemes pgtype.TSVector) {
	t.documents += int64(sign)
	t.titleLength += int64(sign * titleLength)
	t.bodyLength += int64(sign * bodyLength)
	for _, entry := range lexemes.Lexemes {
		if term, ok := lexeme.Term(entry.Word); ok {
			t.frequencies[term] += sign
		}
	}
}

// save locks terms in order and the index's row after them, so transactions that share an index cannot deadlock.
func (t *tally) save(ctx context.Context, queries *db.Queries, indexID int32, reached *communityv1.Checkpoint) error {
	if err := t.saveFrequencies(ctx, queries, indexID); err != nil {
		return err
	}
	return queries.AdvanceIndex(ctx, db.AdvanceIndexParams{
		ID:          indexID,
		Version:     reached.GetVersion(),
		DocumentID:  reached.GetDocumentId(),
		Documents:   t.documents,
		TitleLength: t.titleLength,
		BodyLength:  t.bodyLength,
	})
}

func (t *tally) saveFrequencies(ctx context.Context, queries *db.Queries, indexID int32) error {
	maps.DeleteFunc(t.frequencies, func(_ string, change int32) bool { return change == 0 })
	params := db.AddToFrequenciesParams{IndexID: indexID, Terms: slices.Sorted(maps.Keys(t.frequencies))}
	for _, term := range params.Terms {
		params.Changes = append(params.Changes, t.frequencies[term])
	}
	unused, err := queries.AddToFrequencies(ctx, params)
	if err != nil || len(unused) == 0 {
		return err
	}
	return queries.DeleteTerms(ctx, indexID, unused)
}
