// Package engine answers searches: Postgres finds the candidates, and Go ranks them.
package engine

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/links"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/lexeme"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

// Engine implements [searchv1.SearchServiceServer].
type Engine struct {
	pool    *pgxpool.Pool
	queries *db.Queries
	site    links.Site
}

// New returns an engine whose results link to the site.
func New(pool *pgxpool.Pool, site links.Site) *Engine {
	return &Engine{pool: pool, queries: db.New(pool), site: site}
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

// scope is what one call searches: an index, as far as the caller may see it.
type scope struct {
	caller  authz.Caller
	indexID int32
	space   lexeme.Space
	corpus  rank.Corpus
}

func (e *Engine) openScope(ctx context.Context, terms []string) (scope, error) {
	index, err := e.liveIndex(ctx)
	if err != nil {
		return scope{}, err
	}
	s := scope{
		caller:  authz.CallerFrom(ctx),
		indexID: index.ID,
		space:   lexeme.SpaceOf(index.ID),
		corpus: rank.Corpus{
			Documents:   index.Documents,
			TitleLength: index.TitleLength,
			BodyLength:  index.BodyLength,
			Frequency:   map[string]int64{},
		},
	}
	return s, e.loadFrequencies(ctx, s, terms)
}

// loadFrequencies makes the scope's corpus cover more terms.
func (e *Engine) loadFrequencies(ctx context.Context, s scope, terms []string) error {
	rows, err := e.queries.GetFrequencies(ctx, s.indexID, terms)
	for _, row := range rows {
		s.corpus.Frequency[row.Term] = int64(row.Documents)
	}
	return err
}
