package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

const (
	defaultResults = 10
	maxTotal       = 10_000
	maxReach       = 1000
)

func (e *Engine) Search(ctx context.Context, req *searchv1.SearchRequest) (*searchv1.SearchResponse, error) {
	query := websearch.Parse(req.GetQuery())
	bag, highlighter := rank.Bag{}, &snippet.Highlighter{}
	for _, phrase := range query.Required() {
		bag.Add(phrase, phrase)
		highlighter.Mark(phrase...)
	}
	s, err := e.openScope(ctx, slices.Collect(maps.Keys(bag)))
	if err != nil {
		return nil, err
	}
	where, err := narrowedBy(s, authz.CallerFrom(ctx), req.GetFilters())
	if err != nil {
		return nil, err
	}
	ranked, err := e.rankMatches(ctx, s, query, ranking{rank.NewScorer(s.corpus, bag), "is_solution"}, where)
	if err != nil {
		return nil, err
	}
	page, err := pageOf(ranked, req.GetFilters())
	if err != nil {
		return nil, err
	}
	documents, err := e.documents(ctx, s, page)
	if err != nil {
		return nil, err
	}

	response := &searchv1.SearchResponse{
		Query:       req.GetQuery(),
		Mode:        "lexical",
		Total:       int32(min(len(ranked), maxTotal)),
		TotalCapped: len(ranked) > maxTotal,
	}
	for _, h := range page {
		if document, ok := documents[h.id.String()]; ok {
			response.Results = append(response.Results, e.result(s, document, h.score, highlighter))
		}
	}
	return response, nil
}

// rankMatches ranks every match, unless there are more than the total counts.
// Those that it read by then are an arbitrary share, so it adds the ones that match by their title.
func (e *Engine) rankMatches(ctx context.Context, s scope, query websearch.Query, by ranking, where filter) ([]hit, error) {
	if len(by.Terms) == 0 {
		return nil, nil
	}
	where.requirePhrases(query)
	found, matching := hits{}, matchAll(query, s.space.Anywhere)
	err := e.gather(ctx, found, by, where, []probe{{matching, maxTotal + 1}}, maxTotal+1)
	if err == nil && len(found) > maxTotal {
		byTitle := allOf(matching, matchAll(query, s.space.InTitle))
		err = e.gather(ctx, found, by, where, []probe{{byTitle, maxCandidates}}, maxCandidates)
	}
	return found.ranked(), err
}

func pageOf(ranked []hit, filters *searchv1.SearchFilters) ([]hit, error) {
	offset, limit := int(filters.GetOffset()), int(cmp.Or(filters.GetLimit(), defaultResults))
	switch {
	case offset >= min(len(ranked), maxTotal):
		return nil, nil
	case offset >= maxReach:
		return nil, apierr.Invalid("filters.offset", "must be less than 1,000, which is as far as paging reaches: narrow the search instead")
	default:
		return ranked[offset:min(offset+limit, len(ranked), maxReach)], nil
	}
}
