package engine

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
)

type document = db.GetDocumentsRow

// documents reads the hits, and others from the same indexes.
// It leaves out any that was deleted, or moved out of the caller's sight, after it was ranked.
func (e *Engine) documents(ctx context.Context, s scope, page []hit, otherIDs ...string) (map[string]document, error) {
	rows, err := e.queries.GetDocuments(ctx, indexesOf(page), append(idsOf(page), otherIDs...))
	byID := make(map[string]document, len(rows))
	for _, row := range rows {
		if _, _, visible := s.place(row); visible {
			byID[row.ID] = row
		}
	}
	return byID, err
}

func (e *Engine) result(s scope, d document, score float64, highlighter *snippet.Highlighter) *searchv1.Result {
	result := &searchv1.Result{
		SourceType: d.SourceType,
		SourceId:   d.ID,
		TopicId:    wrapperspb.String(d.ThreadID),
		Title:      d.Title,
		Snippet:    highlighter.Snippet(d.Content),
		Score:      score,
		Author:     d.Author,
		AuthorId:   d.AuthorID,
		IsSolution: d.IsSolution,
		CreatedAt:  timestamppb.New(d.CreatedAt),
	}
	community, category, _ := s.place(d)
	if category != "" {
		result.Category = wrapperspb.String(category)
	}
	if s.namesCommunities {
		result.Community = &community
	}
	switch d.SourceType {
	case "kb":
		result.Url, result.TopicId = e.site.Article(community, d.Slug), nil
	case "post":
		result.Url = e.site.Reply(community, d.Slug, d.ID)
	default:
		result.Url = e.site.Topic(community, d.Slug)
	}
	return result
}

func indexesOf(page []hit) []int32 {
	var ids []int32
	for _, h := range page {
		if !slices.Contains(ids, h.indexID) {
			ids = append(ids, h.indexID)
		}
	}
	return ids
}

func idsOf(page []hit) []string {
	ids := make([]string, len(page))
	for i, h := range page {
		ids[i] = h.id.String()
	}
	return ids
}
