package vectors

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// Two runs of one model on the same text have at least this cosine. Processors and quantisation cause small differences.
const sameModelCosine = 0.98

// identify returns the id under which a model's vectors are stored. It recognises the model by its vector for the probe text.
func (ix *Index) identify(ctx context.Context, probed Vector) (id string, err error) {
	err = pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) error {
		queries := db.New(tx)
		if err := queries.LockEmbeddings(ctx); err != nil {
			return err
		}
		known, err := queries.ListEmbeddingModels(ctx, ix.config.Model)
		if err != nil {
			return err
		}
		for _, model := range known {
			if len(model.Probe) == len(probed) && probed.Cosine(model.Probe) >= sameModelCosine {
				id = model.ID
				return nil
			}
		}
		id, err = queries.AddEmbeddingModel(ctx, ix.config.Model, probed)
		return err
	})
	return id, err
}
