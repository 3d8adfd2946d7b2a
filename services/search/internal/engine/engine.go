// Package engine implements SearchService: it decides what a caller may search, and words the results.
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
	"github.com/hamlet/hamlet/services/search/internal/network"
	"github.com/hamlet/hamlet/services/search/internal/store"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// Engine implements [searchv1.SearchServiceServer].
type Engine struct {
	Pool    *pgxpool.Pool
	Store   *store.Store
	Vectors *vectors.Index
	Site    links.Site
	Network *network.Directory
	Feed    communityv1.FeedServiceClient
	// Hurry is called for a community whose copies are behind.
	Hurry func(communityID string)
	// Verdicts counts suggestions by transport, confidence and mode.
	Verdicts *prometheus.CounterVec

	// settled is a list that the copies are known to have caught up with.
	settled atomic.Pointer[network.List]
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
	return &searchv1.IndexStatus{IndexedVersion: index.WholeVersion(), EmbeddingModel: cmp.Or(model, "none"), EmbeddingsPending: pending}, nil
}

// liveIndex gives a community that has not been indexed yet the zero index, which is empty.
func liveIndex(ctx context.Context, queries *db.Queries) (db.Index, error) {
	index, err := queries.GetLiveIndex(ctx, authz.CallerFrom(ctx).CommunityID())
	if errors.Is(err, pgx.ErrNoRows) {
		return db.Index{}, nil
	}
	return index, err
}
