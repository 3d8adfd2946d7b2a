package vectors

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// sameModel is the least cosine between two runs of one model on a text. Processors and quantisation differ a little.
const sameModel = 0.98

// identify returns the id under which the vectors are stored of the model that gave this one for the probe.
func (ix *Index) identify(ctx context.Context, probed Vector) (id string, err error) {
	err = pgx.BeginFunc(ctx, ix.pool, func(tx pgx.Tx) error {
		queries := db.New(tx)
		if err := queries.LockEmbeddings(ctx); err != nil {
			return err
		}
		known, err := queries.ListEmbeddingModels(ctx, ix.name)
		if err != nil {
			return err
		}
		for _, model := range known {
			if len(model.Probe) == len(probed) && probed.Cosine(model.Probe) >= sameModel {
				id = model.ID
				return nil
			}
		}
		id, err = queries.AddEmbeddingModel(ctx, ix.name, probed)
		return err
	})
	return id, err
}
