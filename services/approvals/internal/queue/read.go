package queue

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

func (s *Service) ListApprovals(ctx context.Context, req *approvalsv1.ListApprovalsRequest) (*approvalsv1.ListApprovalsResponse, error) {
	caller := authz.CallerFrom(ctx)
	var owner *string
	switch {
	case moderates(caller) || req.GetRequesterId() == caller.GetActorId():
	case caller.GetOwnsAgents():
		owner = new(caller.GetActorId())
	default:
		return nil, apierr.New(apierr.Forbidden,
			"Only people who moderate may read the queue. For your own approvals, send requester_id=%s.", caller.GetActorId()).
			WithPageMessage("You need to be a moderator, or to have an agent of your own, to see approvals.")
	}
	page, err := s.parsePage(ctx, req)
	if err != nil {
		return nil, err
	}
	community := caller.CommunityID()
	requester := nullable.IfSet(req.GetRequesterId())
	var rows []held
	if req.GetStatus() == pending {
		rows, err = decodeAll(s.DB.ListPending(ctx, db.ListPendingParams{
			CommunityID: community, RequesterID: requester, OwnerID: owner,
			After: page.After.Time, AfterID: page.After.ID.String(), RowLimit: page.Rows(),
		}))
	} else {
		rows, err = decodeAll(s.DB.ListNewest(ctx, db.ListNewestParams{
			CommunityID: community, RequesterID: requester, OwnerID: owner, Status: nullable.IfSet(req.GetStatus()),
			Before: page.Before(), BeforeID: page.After.ID.String(), RowLimit: page.Rows(),
		}))
	}
	if err != nil {
		return nil, err
	}
	list := &approvalsv1.ListApprovalsResponse{}
	list.Approvals, list.NextCursor = paging.Cut(page, rows, func(h held) (*approvalsv1.Approval, paging.Key) {
		if req.GetBrief() {
			return truncateDrafts(s.toSummary(h)), paging.At(h.CreatedAt, h.ID)
		}
		return s.toProto(h), paging.At(h.CreatedAt, h.ID)
	})
	if req.GetGrouped() {
		list.Approvals = s.group(ctx, list.GetApprovals())
	}
	list.PendingCount, err = s.DB.CountPending(ctx, db.CountPendingParams{CommunityID: community, RequesterID: requester, OwnerID: owner})
	return list, err
}

// parsePage also accepts an approval's id as the cursor, which the inbox uses to find the next approval.
func (s *Service) parsePage(ctx context.Context, req *approvalsv1.ListApprovalsRequest) (paging.Page, error) {
	id, err := uuid.Parse(req.GetCursor())
	if err != nil {
		return paging.Parse(req)
	}
	caller := authz.CallerFrom(ctx)
	row, err := s.DB.GetApproval(ctx, caller.CommunityID(), id.String())
	if err != nil {
		return paging.Page{}, database.OrMissing(err, "approval")
	}
	if !mayRead(caller, row) {
		return paging.Page{}, apierr.Missing("approval")
	}
	return paging.Parse(&approvalsv1.ListApprovalsRequest{Limit: req.Limit, Cursor: paging.At(row.CreatedAt, row.ID).Cursor()})
}

func truncateDrafts(approval *approvalsv1.Approval) *approvalsv1.Approval {
	const maxChars = 200
	for _, draft := range []*draftsv1.Draft{approval.GetDraft(), approval.GetEditedDraft()} {
		if draft == nil {
			continue
		}
		draft.Content = fmt.Sprintf("%.*s", maxChars, draft.GetContent())
		if draft.Solution != nil {
			draft.Solution = new(fmt.Sprintf("%.*s", maxChars, draft.GetSolution()))
		}
	}
	return approval
}

func (s *Service) GetApproval(ctx context.Context, req *approvalsv1.GetApprovalRequest) (*approvalsv1.Approval, error) {
	caller := authz.CallerFrom(ctx)
	h, err := decode(s.DB.GetApproval(ctx, caller.CommunityID(), req.GetId()))
	if err != nil {
		return nil, err
	}
	approval := s.toProto(h)
	switch {
	case mayReview(caller, h.Approval):
		approval.Review, err = s.review(ctx, h)
		return approval, err
	case h.RequesterID == caller.GetActorId():
		return approval, nil
	default:
		return nil, apierr.Missing("approval")
	}
}
