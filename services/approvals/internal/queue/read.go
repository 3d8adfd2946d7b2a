package queue

import (
	"context"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/nullable"
	"github.com/hamlet/hamlet/internal/paging"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

// reviews is false for every agent: one with the role of moderator has no part in approvals.
func reviews(caller authz.Caller) bool { return !caller.IsAgent() && caller.AtLeast(authz.Moderator) }

func (s *Service) ListApprovals(ctx context.Context, req *approvalsv1.ListApprovalsRequest) (*approvalsv1.ListApprovalsResponse, error) {
	caller := authz.CallerFrom(ctx)
	if !reviews(caller) && req.GetRequesterId() != caller.GetActorId() {
		return nil, apierr.New(apierr.Forbidden, "Only people who moderate may read the queue. For your own approvals, send requester_id=%s.", caller.GetActorId())
	}
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	community, requester := caller.CommunityID(), nullable.IfSet(req.GetRequesterId())
	var rows []held
	if req.GetStatus() == pending {
		rows, err = decodeAll(s.DB.ListPending(ctx, db.ListPendingParams{
			CommunityID: community, RequesterID: requester, After: page.After.Time, AfterID: page.After.ID.String(), RowLimit: page.Rows(),
		}))
	} else {
		rows, err = decodeAll(s.DB.ListNewest(ctx, db.ListNewestParams{
			CommunityID: community, RequesterID: requester, Status: nullable.IfSet(req.GetStatus()),
			Before: page.Before(), BeforeID: page.After.ID.String(), RowLimit: page.Rows(),
		}))
	}
	if err != nil {
		return nil, err
	}
	list := &approvalsv1.ListApprovalsResponse{}
	list.Approvals, list.NextCursor = paging.Cut(page, rows, func(h held) (*approvalsv1.Approval, paging.Key) {
		return s.show(h), paging.At(h.CreatedAt, h.ID)
	})
	list.PendingCount, err = s.DB.CountPending(ctx, community, requester)
	return list, err
}

func (s *Service) GetApproval(ctx context.Context, req *approvalsv1.GetApprovalRequest) (*approvalsv1.Approval, error) {
	caller := authz.CallerFrom(ctx)
	h, err := decode(s.DB.GetApproval(ctx, caller.CommunityID(), req.GetId()))
	if err != nil {
		return nil, err
	}
	approval := s.show(h)
	switch {
	case reviews(caller):
		approval.Review, err = s.review(ctx, h)
		return approval, err
	case h.RequesterID == caller.GetActorId():
		return approval, nil
	default:
		return nil, apierr.Missing("approval")
	}
}
