package indexer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/store"
)

// apply replaces a batch's documents and their copies, and moves the checkpoint in the same transaction.
func apply(ctx context.Context, conn *pgx.Conn, index db.Index, batch *communityv1.PullChangesResponse) error {
	var ids []string
	var rows []db.InsertDocumentsParams
	var originals, copies segment.Builder
	var copied []int
	for _, document := range batch.GetDocuments() {
		ids = append(ids, document.GetId())
		if document.GetDeleted() {
			continue
		}
		row := newRow(index, document)
		analysed := analyse(index, db.Document(row))
		originals.Add(analysed)
		if slices.Contains(index.Sections, row.SectionID) {
			copies.Add(analysed)
			copied = append(copied, len(rows))
		}
		rows = append(rows, row)
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		queries := db.New(tx)
		embedded, err := queries.ListEmbeddedDocuments(ctx, index.ID, ids)
		if err != nil {
			return err
		}
		replaced, err := queries.DeleteDocuments(ctx, index.ID, ids)
		if err != nil {
			return err
		}
		var oldNumbers []int64
		var oldCopies []*int64
		for _, old := range replaced {
			oldNumbers = append(oldNumbers, old.Number)
			oldCopies = append(oldCopies, old.CopyNumber)
		}
		numbers, err := store.Append(ctx, queries, index.ID, &originals, oldNumbers)
		if err != nil {
			return err
		}
		copyNumbers, err := replaceCopies(ctx, queries, &copies, oldCopies)
		if err != nil {
			return err
		}
		for i := range rows {
			rows[i].Number = numbers[i]
		}
		for i, row := range copied {
			rows[row].CopyNumber = &copyNumbers[i]
		}
		if _, err := queries.InsertDocuments(ctx, rows); err != nil {
			return fmt.Errorf("insert documents: %w", err)
		}
		if err := keepEmbeddings(ctx, queries, embedded, rows); err != nil {
			return err
		}
		return queries.AdvanceIndex(ctx, db.AdvanceIndexParams{
			ID:            index.ID,
			Version:       batch.GetNext().GetVersion(),
			DocumentID:    batch.GetNext().GetDocumentId(),
			CommunitySlug: batch.GetCommunitySlug(),
		})
	})
}

func newRow(index db.Index, document *communityv1.Document) db.InsertDocumentsParams {
	return db.InsertDocumentsParams{
		IndexID:     index.ID,
		ID:          document.GetId(),
		ThreadID:    cmp.Or(document.GetTopicId(), document.GetId()),
		SectionID:   cmp.Or(document.GetCategoryId(), index.CommunityID),
		AuthorID:    document.GetAuthorId(),
		CreatedAt:   document.GetCreatedAt().AsTime(),
		IsSolution:  document.GetIsSolution(),
		Solved:      document.GetSolved(),
		SourceType:  document.GetSourceType(),
		Slug:        document.GetSlug(),
		Title:       document.GetTitle(),
		Author:      document.GetAuthor(),
		Content:     document.GetContent(),
		AuthorKind:  document.GetAuthorKind(),
		DuplicateOf: document.DuplicateOf,
		Tags:        document.GetTags(),
	}
}

func analyse(index db.Index, d db.Document) segment.Document {
	language := analysis.Language(index.Language)
	kind := segment.KindOf(d.SourceType)
	if d.Solved {
		kind |= segment.InSolvedThread
	}
	if d.IsSolution {
		kind |= segment.Solution
	}
	return segment.Document{
		ThreadID: d.ThreadID,
		Created:  d.CreatedAt,
		Kind:     kind,
		Tags:     d.Tags,
		Place:    segment.Place{Index: d.IndexID, Section: d.SectionID},
		Title:    language.Analyse(d.Title),
		Body:     language.Analyse(plaintext.Searchable(d.Content)),
	}
}
