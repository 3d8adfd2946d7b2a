package indexer

import (
	"context"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// keepEmbeddings gives each new row the embedding of the row that it replaced, if its text is the same.
// So a new tag, category or solution embeds nothing again.
func keepEmbeddings(
	ctx context.Context, queries *db.Queries, replaced []db.ListEmbeddedDocumentsRow, rows []db.InsertDocumentsParams,
) error {
	byID := map[string]db.ListEmbeddedDocumentsRow{}
	for _, old := range replaced {
		byID[old.ID] = old
	}
	byModel := map[string]db.SaveEmbeddingsParams{}
	for _, row := range rows {
		if old, found := byID[row.ID]; found && old.Title == row.Title && old.Content == row.Content {
			kept := byModel[old.Model]
			kept.Model = old.Model
			kept.Numbers = append(kept.Numbers, row.Number)
			kept.Vectors = append(kept.Vectors, old.Vectors)
			byModel[old.Model] = kept
		}
	}
	for _, kept := range byModel {
		if err := queries.LockEmbeddings(ctx); err != nil {
			return err
		}
		if err := queries.SaveEmbeddings(ctx, kept); err != nil {
			return err
		}
	}
	return nil
}
