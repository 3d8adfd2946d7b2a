package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

// publishTimeout is how long Approve waits for the write to be published before it responds.
const publishTimeout = 2 * time.Second

func (s *Service) Approve(ctx context.Context, req *approvalsv1.ApproveRequest) (*approvalsv1.Approval, error) {
	if req.Category != nil || req.GetOnlyIfPublishable() {
		if err := s.checkApproval(ctx, req); err != nil {
			return nil, err
		}
	}
	settled, done := s.outcomes.Wait(req.GetId())
	defer done()
	h, err := s.decide(ctx, req.GetId(), func(h held) (db.DecideParams, error) {
		decision := db.DecideParams{Status: approved}
		edited, err := h.edit(req)
		if err != nil || proto.Equal(edited, h.draft) {
			return decision, err
		}
		decision.EditedDraft, err = proto.Marshal(edited)
		if err != nil {
			return decision, fmt.Errorf("encode the edited draft: %w", err)
		}
		return decision, nil
	})
	if err != nil {
		return nil, err
	}
	if req.GetNoWait() {
		return s.toProto(h), nil
	}
	select {
	case <-settled:
	case <-time.After(publishTimeout):
	case <-ctx.Done():
	}
	// The decision is committed, so a failure to read its outcome is not an error.
	if latest, err := decode(s.DB.GetApproval(ctx, h.CommunityID, h.ID)); err == nil {
		h = latest
	}
	return s.toProto(h), nil
}

// checkApproval makes the checks that call other services, and so cannot be in the decision's transaction.
func (s *Service) checkApproval(ctx context.Context, req *approvalsv1.ApproveRequest) error {
	approver := authz.CallerFrom(ctx)
	row, err := s.DB.GetApproval(ctx, approver.CommunityID(), req.GetId())
	h, err := decodeToDecide(approver, row, err)
	if err != nil {
		return err
	}
	if req.Category != nil {
		if err := s.checkCategory(ctx, h, req.GetCategory()); err != nil {
			return err
		}
	}
	if !req.GetOnlyIfPublishable() {
		return nil
	}
	if err := h.checkUndecided(); err != nil {
		return err
	}
	edited, err := h.edit(req)
	if err != nil {
		return err
	}
	if obstacle := s.obstacle(ctx, h, edited); obstacle != nil {
		return apierr.New(apierr.Conflict, "%s The write is still pending.", obstacle.GetValue())
	}
	return nil
}

func (s *Service) Reject(ctx context.Context, req *approvalsv1.RejectRequest) (*approvalsv1.Approval, error) {
	h, err := s.decide(ctx, req.GetId(), func(held) (db.DecideParams, error) {
		return db.DecideParams{Status: rejected, Reason: &req.Reason}, nil
	})
	return s.toProto(h), err
}

func (s *Service) decide(ctx context.Context, id string, makeDecision func(held) (db.DecideParams, error)) (h held, err error) {
	approver := authz.CallerFrom(ctx)
	record := func(tx pgx.Tx) ([]*eventsv1.Event, error) {
		q := db.New(tx)
		row, err := q.LockApproval(ctx, approver.CommunityID(), id)
		h, err = decodeToDecide(approver, row, err)
		if err != nil {
			return nil, err
		}
		if err := h.checkUndecided(); err != nil {
			return nil, err
		}
		decision, err := makeDecision(h)
		if err != nil {
			return nil, err
		}
		decision.CommunityID = h.CommunityID
		decision.ID = h.ID
		decision.DecidedByID = approver.GetActorId()
		decision.DecidedByName = approver.GetLabel()
		h, err = decode(q.Decide(ctx, decision))
		if err != nil {
			return nil, err
		}
		decided := []*eventsv1.Event{s.decisionEvent(ctx, h)}
		if h.Status == approved {
			decided = append(decided, s.releaseEvent(h))
		}
		if h.Status == rejected || h.edited != nil {
			err = h.forgetSecrets(ctx, q)
		}
		return decided, err
	}
	err = s.Decisions.Do(ctx, func() error { return s.Outbox.Commit(ctx, record) })
	if err == nil {
		s.Log.InfoContext(ctx, "approval decided", "approval_id", h.ID, "status", h.Status, "follows_request_id", h.cause.GetRequestId())
	}
	return h, err
}

func (h *held) checkUndecided() error {
	switch {
	case h.DecidedByID != nil:
		return apierr.New(apierr.Conflict, "%s has decided this already. Its status is %q.", h.DecidedByName, h.Status).
			WithPageMessage(h.DecidedByName + " has decided this already.")
	case h.Status == expired || !time.Now().Before(h.ExpiresAt):
		return apierr.New(apierr.Conflict, "This approval has expired.")
	default:
		return nil
	}
}
