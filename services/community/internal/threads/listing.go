package threads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/questions"
)

func (s *Service) ListTopics(ctx context.Context, req *communityv1.ListTopicsRequest) (*communityv1.ListTopicsResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	since, err := input.OptionalTime("since", req.GetSince())
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	categoryIDs, err := caller.FilterCategoryIDs(req.GetCategory())
	if err != nil {
		return nil, err
	}
	query := db.ListTopicsParams{
		CommunityID: caller.CommunityID(),
		CategoryIDs: categoryIDs,
		Status:      req.GetStatus(),
		Tag:         req.GetTag(),
		Since:       since,
		Before:      page.Before(),
		BeforeID:    page.After.ID.String(),
		RowLimit:    page.Rows(),
	}
	if req.GetMine() {
		if caller.IsAnonymous() {
			return nil, apierr.New(apierr.Unauthenticated, "`mine` needs a credential.").WithPageMessage("Sign in to see your own topics.")
		}
		query.PrincipalID = new(caller.PrincipalID())
	}
	rows, err := s.DB.ListTopics(ctx, query)
	if err != nil {
		return nil, err
	}
	list := &communityv1.ListTopicsResponse{}
	list.Topics, list.NextCursor = paging.Cut(page, rows, func(row db.ListTopicsRow) (*communityv1.Topic, paging.Key) {
		return s.showTopic(caller, row.Topic, row.Author), paging.At(row.Topic.LastActivityAt, row.Topic.ID)
	})
	if req.GetMine() && !caller.IsAgent() {
		if err := s.markNews(ctx, list.GetTopics()); err != nil {
			return nil, err
		}
	}
	if req.GetMine() && req.GetCursor() == "" && origin.From(ctx).Transport != origin.Web { // The pages have the inbox for these.
		list.Held, err = s.heldWrites(ctx)
	}
	return list, err
}

func (s *Service) markNews(ctx context.Context, topics []*communityv1.Topic) error {
	ids := make([]string, len(topics))
	for i, topic := range topics {
		ids[i] = topic.GetId()
	}
	withNews, err := s.DB.ListPagesWithNews(ctx, authz.CallerFrom(ctx).GetActorId(), ids)
	for _, topic := range topics {
		topic.HasNews = new(slices.Contains(withNews, topic.GetId()))
	}
	return err
}

// heldWrites picks from the caller's 200 newest approvals, which it reads with the caller's own credential.
func (s *Service) heldWrites(ctx context.Context) (held []*communityv1.HeldWrite, err error) {
	const refusalsListedFor = 7 * 24 * time.Hour
	caller := authz.CallerFrom(ctx)
	newest, err := s.Approvals.ListApprovals(ctx, &approvalsv1.ListApprovalsRequest{
		Community:   caller.CommunitySlug(),
		RequesterId: caller.GetActorId(),
		Limit:       new(int32(200)),
		Brief:       true,
	})
	if err != nil {
		return nil, err
	}
	for _, approval := range newest.GetApprovals() {
		status := questions.StatusOf(approval)
		endedAt := cmp.Or(approval.GetDecidedAt(), approval.GetExpiresAt()).AsTime()
		if status == questions.Applied || status != questions.PendingApproval && time.Since(endedAt) > refusalsListedFor {
			continue
		}
		held = append(held, &communityv1.HeldWrite{
			ApprovalId: approval.GetId(),
			Action:     approval.GetDraft().GetAction(),
			Title:      approval.GetTitle(),
			Status:     status,
			Reason:     approval.GetReason(),
			CreatedAt:  approval.GetCreatedAt(),
		})
	}
	return held, nil
}
