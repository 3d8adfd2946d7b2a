package queue

import (
	"context"
	"slices"

	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

const maxSimilar = 6

func (s *Service) FindSimilarToDraft(
	ctx context.Context, req *approvalsv1.FindSimilarToDraftRequest,
) (*approvalsv1.FindSimilarToDraftResponse, error) {
	waiting, err := s.DB.ListPendingTopics(ctx, req.GetCommunityId(), req.GetRequesterId())
	if err != nil {
		return nil, err
	}
	search := &searchv1.FindSimilarRequest{Community: req.GetCommunitySlug(), Title: req.GetTitle()}
	for _, topic := range waiting {
		search.OtherTitles = append(search.OtherTitles, topic.Title)
	}
	found, err := s.Search.FindSimilar(ctx, search)
	if err != nil {
		// The topic is published all the same, so this is not an error of ours.
		s.Log.DebugContext(ctx, "searching for similar topics failed", "error", err)
	}
	similar := found.GetThreads()
	for _, topic := range waiting {
		if len(similar) < maxSimilar && slices.Contains(found.GetSimilarTitles(), topic.Title) {
			similar = append(similar, &draftsv1.SimilarTopic{Title: topic.Title, Status: "pending_approval", ApprovalId: &topic.ID})
		}
	}
	return &approvalsv1.FindSimilarToDraftResponse{Similar: similar}, nil
}
