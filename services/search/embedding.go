package search

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
	"github.com/hamlet/hamlet/services/search/internal/embedding"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// Embedding says which model to run, and where. An empty model name means the default model.
type Embedding = embedding.Config

// NoModel turns embeddings off, so that every question is answered lexically.
const NoModel = "none"

// FetchModel downloads a model, so that the service can run it without a network.
func FetchModel(ctx context.Context, log *slog.Logger, model string) error {
	return embedding.Fetch(ctx, log, cmp.Or(model, embedding.DefaultModel), "")
}

func newVectors(t telemetry.Telemetry, pool *pgxpool.Pool, config Embedding) *vectors.Index {
	if config.Model == NoModel {
		return vectors.New(t, pool, Embedding{})
	}
	config.Model = cmp.Or(config.Model, embedding.DefaultModel)
	return vectors.New(t, pool, config)
}
