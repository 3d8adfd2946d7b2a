package queue

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

const maxPendingPerRequester = 200

func (s *Service) HoldWrite(ctx context.Context, req *approvalsv1.HoldWriteRequest) (*approvalsv1.Approval, error) {
	cause, err := proto.Marshal(req.GetCause())
	if err != nil {
		return nil, fmt.Errorf("encode the cause: %w", err)
	}
	draft, err := proto.Marshal(req.GetDraft())
	if err != nil {
		return nil, fmt.Errorf("encode the draft: %w", err)
	}
	community := req.GetCommunityId()
	requester := req.GetCause().GetActor().GetId()
	// A member's personal agents share one limit.
	owner := nullable.IfSet(req.GetCause().GetActor().GetOwnerId())
	limited := db.CountPendingParams{CommunityID: community, OwnerID: owner}
	if owner == nil {
		limited.RequesterID = &requester
	}
	hasHiddenText := len(findHiddenText(req.GetDraft())) > 0

	var h held
	err = s.Outbox.Commit(ctx, func(tx pgx.Tx) (_ []*eventsv1.Event, err error) {
		q := db.New(tx)
		if err := q.LockRequester(ctx, cmp.Or(nullable.OrZero(owner), requester)); err != nil {
			return nil, err
		}
		// A retry gets the existing approval, and emits no event.
		h, err = decode(q.GetApproval(ctx, community, req.GetId()))
		if !apierr.Is(err, apierr.NotFound) {
			return nil, err
		}
		waiting, err := q.CountPending(ctx, limited)
		if err != nil {
			return nil, err
		}
		if waiting >= maxPendingPerRequester {
			message := fmt.Sprintf("You have %d writes waiting for approval, which is the limit. This one was not accepted.", waiting)
			return nil, apierr.Throttled(10*time.Minute, message)
		}
		h, err = decode(q.InsertApproval(ctx, db.InsertApprovalParams{
			ID: req.GetId(), CommunityID: community, CommunitySlug: req.GetCommunitySlug(),
			RequesterID: requester, Title: req.GetTitle(), Cause: cause, Draft: draft,
			QuotedIds: quotedBy(req.GetId(), req.GetDraft()), Category: req.GetCategory(), Restricted: req.GetRestricted(),
			HasHiddenText: &hasHiddenText, OpensTopic: req.GetDraft().GetTopicId() == "",
			OwnerID: owner, HasSecrets: req.GetHasSecrets(),
		}))
		if err != nil {
			return nil, err
		}
		return []*eventsv1.Event{s.event(h, eventtype.ApprovalRequested)}, nil
	})
	return s.toSummary(h), err
}

func (s *Service) GetHeldWrite(ctx context.Context, req *approvalsv1.GetHeldWriteRequest) (*approvalsv1.Approval, error) {
	h, err := decode(s.DB.GetOwnApproval(ctx, req.GetRequesterId(), req.GetId()))
	return s.toSummary(h), err
}
