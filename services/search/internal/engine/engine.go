// Package engine answers searches: Postgres finds the candidates, and Go ranks them.
package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/links"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/network"
)

// Engine implements [searchv1.SearchServiceServer].
type Engine struct {
	pool    *pgxpool.Pool
	queries *db.Queries
	site    links.Site

	network *network.Directory
	hurry   func(communityID string)
	// settled is a list that the copies are known to have caught up with.
	settled atomic.Pointer[network.List]
}

// New returns an engine whose results link to the site. It calls hurry for a community whose copies are behind.
func New(pool *pgxpool.Pool, site links.Site, directory *network.Directory, hurry func(communityID string)) *Engine {
	return &Engine{pool: pool, queries: db.New(pool), site: site, network: directory, hurry: hurry}
}

func (e *Engine) GetIndexStatus(ctx context.Context, _ *searchv1.GetIndexStatusRequest) (*searchv1.IndexStatus, error) {
	index, err := e.liveIndex(ctx)
	if err != nil {
		return nil, err
	}
	if partway := index.DocumentID != ""; partway {
		index.Version--
	}
	return &searchv1.IndexStatus{IndexedVersion: index.Version}, nil
}

// liveIndex gives a community that has not been indexed yet the zero index, which is empty.
func (e *Engine) liveIndex(ctx context.Context) (db.Index, error) {
	index, err := e.queries.GetLiveIndex(ctx, authz.CallerFrom(ctx).CommunityID())
	if errors.Is(err, pgx.ErrNoRows) {
		return db.Index{}, nil
	}
	return index, err
}
