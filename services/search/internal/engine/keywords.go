package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/insights"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

const (
	defaultResults  = 10
	maxTotal        = 10_000
	maxResultWindow = 1000
)

func (e *Engine) Search(ctx context.Context, req *searchv1.SearchRequest) (*searchv1.SearchResponse, error) {
	filter, err := readFilters(authz.CallerFrom(ctx), req.GetFilters())
	if err != nil {
		return nil, err
	}
	offset := int(req.GetFilters().GetOffset())
	limit := int(cmp.Or(req.GetFilters().GetLimit(), defaultResults))

	response := &searchv1.SearchResponse{Query: req.GetQuery(), Mode: "lexical"}
	var showResults func()
	var ids []string
	err = e.withCommunityScope(ctx, func(s *scope) error {
		query := websearch.Parse(s.languages[0], req.GetQuery())
		hits, total, err := s.TopMatches(ctx, query, filter, min(offset+limit, maxResultWindow))
		if errors.Is(err, retrieval.ErrTooManyPhrases) {
			return apierr.Invalid("query", "has too many phrases of words that most posts have: use fewer, or add a rarer word")
		}
		if err != nil {
			return err
		}
		response.Total, response.TotalCapped = int32(min(total, maxTotal)), total > maxTotal
		if offset >= maxResultWindow && offset < min(total, maxTotal) {
			return apierr.Invalid("filters.offset", "must be less than 1,000, which is as far as paging reaches: narrow the search instead")
		}
		if total == 0 {
			hint, err := emptySearch{view: s.View, text: req.GetQuery(), query: query, filter: filter}.hint(ctx)
			response.Hint = &hint
			return err
		}
		if offset >= len(hits) {
			response.Hint = new("The offset is past the last match. Start from a smaller one.")
			return nil
		}
		highlighter := &snippet.Highlighter{}
		for _, phrase := range query.Phrases() {
			highlighter.Mark(phrase...)
		}
		page := hits[offset:]
		documents, err := s.documents(ctx, page)
		for _, document := range documents {
			ids = append(ids, document.ID)
		}
		showResults = func() {
			for i, document := range documents {
				response.Results = append(response.Results, s.result(document, page[i].Score, highlighter))
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if response.GetTotal() == 0 && filter.IsZero() {
		e.Recorder.Record(insights.Question{Community: authz.CallerFrom(ctx).GetCommunity(), Text: req.GetQuery(), Searched: true})
	}
	if len(ids) == 0 {
		return response, nil
	}
	// Making the snippets takes about as long as the call for the descriptions.
	var found descriptions
	var describing sync.WaitGroup
	describing.Go(func() { found, err = e.describe(ctx, ids) })
	showResults()
	describing.Wait()
	for _, result := range response.GetResults() {
		found.addTo(result)
	}
	return response, err
}
