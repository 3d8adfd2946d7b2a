package engine

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
)

// documents reads each hit's document.
func (s *scope) documents(ctx context.Context, hits []retrieval.Hit) ([]db.Document, error) {
	if len(hits) == 0 {
		return nil, nil
	}
	numbers := make([]int64, len(hits))
	for i, hit := range hits {
		numbers[i] = hit.Number
	}
	rows, err := s.queries.GetDocuments(ctx, numbers)
	if err != nil {
		return nil, err
	}
	documents := make([]db.Document, len(hits))
	for i, number := range numbers {
		at := slices.IndexFunc(rows, func(d db.Document) bool {
			return d.Number == number || d.CopyNumber != nil && *d.CopyNumber == number
		})
		if at < 0 || !s.sections.Has(rows[at].SectionID) {
			return nil, fmt.Errorf("document %d is missing from the index: run `hamlet reindex`", number)
		}
		documents[i] = rows[at]
	}
	s.loaded = append(s.loaded, documents...)
	return documents, nil
}

func (s *scope) result(d db.Document, score float32, highlighter *snippet.Highlighter) *searchv1.Result {
	result := &searchv1.Result{
		SourceType: d.SourceType,
		SourceId:   d.ID,
		TopicId:    wrapperspb.String(d.ThreadID),
		Title:      d.Title,
		Snippet:    highlighter.Snippet(s.languageOf(d.IndexID), d.Content),
		Score:      float64(score),
		Author:     d.Author,
		AuthorId:   d.AuthorID,
		AuthorKind: d.AuthorKind,
		IsSolution: d.IsSolution,
		Tags:       d.Tags,
		CreatedAt:  timestamppb.New(d.CreatedAt),
	}
	home := s.sections[d.SectionID]
	if home.Category != "" {
		result.Category = wrapperspb.String(home.Category)
	}
	if s.showCommunity {
		result.Community = &home.Community
	}
	switch d.SourceType {
	case "kb":
		result.Url = s.site.Article(home.Community, d.Slug)
		result.TopicId = nil
	case "post":
		result.Url = s.site.Reply(home.Community, d.Slug, d.ID)
	default:
		result.Url = s.site.Topic(home.Community, d.Slug)
	}
	return result
}
