package queue

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

// Settle records whether the community service published an approved write. It is idempotent.
func (s *Service) Settle(ctx context.Context, report *eventsv1.Event) (err error) {
	outcome := db.SettleParams{CommunityID: report.GetCommunityId(), ID: report.GetSubject().GetId()}
	switch settlement := report.GetSettlement().GetOutcome().(type) {
	case *eventsv1.Settlement_Result:
		outcome.Status = applied
		outcome.Result, err = proto.Marshal(settlement.Result)
		if err != nil {
			return fmt.Errorf("encode the result: %w", err)
		}
	case *eventsv1.Settlement_Failure:
		outcome.Status = failed
		outcome.Reason = &settlement.Failure
	default:
		return fmt.Errorf("%w: it has no outcome", events.ErrUnusable)
	}
	return s.Outbox.Commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) {
		h, err := decode(db.New(tx).Settle(ctx, outcome))
		if settledBefore := apierr.Is(err, apierr.NotFound); settledBefore {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		// The post's deletion event may have arrived before this one.
		if h.ErasedAt != nil && erasure.FromResult(h.result) {
			if err := h.saveErased(ctx, db.New(tx)); err != nil {
				return nil, err
			}
		}
		settled := s.event(h, eventOfStatus[h.Status])
		if h.Status == failed {
			err = h.forgetSecrets(ctx, db.New(tx))
		}
		return []*eventsv1.Event{settled}, err
	})
}

// WakeApprover ends the wait in [Service.Approve], whichever replica recorded the outcome.
func (s *Service) WakeApprover(event *eventsv1.Event) {
	if event.GetType() == eventtype.ApprovalApplied || event.GetType() == eventtype.ApprovalFailed {
		s.outcomes.Wake(event.GetSubject().GetId())
	}
}

// ExpireOfRequester expires the pending writes of a requester who has been removed. It is idempotent.
func (s *Service) ExpireOfRequester(ctx context.Context, removal *eventsv1.Event) error {
	return s.Outbox.Commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) {
		ended, err := decodeAll(db.New(tx).ExpireOfRequester(ctx, db.ExpireOfRequesterParams{
			CommunityID: nullable.IfSet(removal.GetCommunityId()),
			RequesterID: removal.GetSubject().GetId(),
			RemovedAt:   removal.GetTime().AsTime(),
			Reason:      "Its requester was removed.",
		}))
		if err != nil {
			return nil, err
		}
		return s.expire(ctx, db.New(tx), ended)
	})
}

func (s *Service) expire(ctx context.Context, q *db.Queries, ended []held) (expiries []*eventsv1.Event, err error) {
	for _, h := range ended {
		expiries = append(expiries, s.expiryEvent(h))
		if err := h.forgetSecrets(ctx, q); err != nil {
			return nil, err
		}
	}
	return expiries, nil
}

// Sweep expires overdue approvals, and resends the release event of approved writes that still have no outcome.
func (s *Service) Sweep(ctx context.Context) error {
	return s.Outbox.Commit(ctx, func(tx pgx.Tx) (due []*eventsv1.Event, err error) {
		overdue, err := decodeAll(db.New(tx).Expire(ctx))
		if err != nil {
			return nil, err
		}
		if due, err = s.expire(ctx, db.New(tx), overdue); err != nil {
			return nil, err
		}
		unsettled, err := decodeAll(db.New(tx).ClaimUnsettled(ctx))
		if err != nil {
			return nil, err
		}
		for _, h := range unsettled {
			due = append(due, s.releaseEvent(h))
		}
		return due, nil
	})
}
