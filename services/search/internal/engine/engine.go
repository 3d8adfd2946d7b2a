// Package engine implements SearchService: it decides what a caller may search, and builds the results.
package engine

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/insights"
	"github.com/hamlet/hamlet/services/search/internal/network"
	"github.com/hamlet/hamlet/services/search/internal/store"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// Engine implements [searchv1.SearchServiceServer].
type Engine struct {
	Pool     *pgxpool.Pool
	Store    *store.Store
	Vectors  *vectors.Index
	Site     links.Site
	Network  *network.Directory
	Feed     communityv1.FeedServiceClient
	Recorder *insights.Recorder
	// Enqueue asks the indexer to update a community whose network copies are behind.
	Enqueue func(communityID string)
	// Verdicts counts suggestions by transport, confidence and mode.
	Verdicts *prometheus.CounterVec

	// caughtUpWith is the last network list that the copies were seen to match.
	caughtUpWith atomic.Pointer[network.List]
}

func (e *Engine) GetIndexStatus(ctx context.Context, _ *searchv1.GetIndexStatusRequest) (*searchv1.IndexStatus, error) {
	index, err := liveIndex(ctx, db.New(e.Pool))
	if err != nil {
		return nil, err
	}
	model, pending, err := e.Vectors.Status(ctx, index.ID)
	if err != nil {
		return nil, err
	}
	return &searchv1.IndexStatus{
		IndexedVersion:    index.WholeVersion(),
		EmbeddingModel:    cmp.Or(model, "none"),
		EmbeddingsPending: pending,
	}, nil
}

// liveIndex returns the zero index, which is empty, for a community that has not been indexed yet.
func liveIndex(ctx context.Context, queries *db.Queries) (db.Index, error) {
	index, err := queries.GetLiveIndex(ctx, authz.CallerFrom(ctx).CommunityID())
	if errors.Is(err, pgx.ErrNoRows) {
		return db.Index{}, nil
	}
	return index, err
}
