package queue

import (
	"context"
	"slices"
	"time"

	"github.com/hamlet/hamlet/internal/auth/authz"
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

// group moves each pending topic up to the first that asks the same. If search fails, the order stays.
func (s *Service) group(ctx context.Context, approvals []*approvalsv1.Approval) []*approvalsv1.Approval {
	request := &searchv1.GroupTitlesRequest{CommunityId: authz.CallerFrom(ctx).CommunityID()}
	var topics []*approvalsv1.Approval
	for _, approval := range approvals {
		if approval.GetStatus() == pending && approval.GetDraft().GetTopicId() == "" {
			topics = append(topics, approval)
			request.Titles = append(request.Titles, approval.GetTitle())
		}
	}
	if len(topics) < 2 {
		return approvals
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	groups, err := s.Insights.GroupTitles(ctx, request)
	if err != nil {
		s.Log.WarnContext(ctx, "grouping held topics failed", "error", err)
	}
	followers := map[string][]*approvalsv1.Approval{}
	for i, first := range groups.GetFirsts() {
		if id := topics[first].GetId(); int(first) != i {
			topics[i].SameAs = &id
			followers[id] = append(followers[id], topics[i])
		}
	}
	var grouped []*approvalsv1.Approval
	for _, approval := range approvals {
		if approval.SameAs == nil {
			grouped = append(append(grouped, approval), followers[approval.GetId()]...)
		}
	}
	return grouped
}
