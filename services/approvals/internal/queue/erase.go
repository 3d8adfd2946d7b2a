package queue

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/platform/events"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

// EraseCommunity implements [events.Eraser].
func (s *Service) EraseCommunity(ctx context.Context, communityID string) error {
	return s.DB.DeleteApprovals(ctx, communityID)
}

// EraseContent implements [events.Eraser]. It emits an erasure event for the drafts it erases, so that webhook deliveries drop them
// too.
func (s *Service) EraseContent(ctx context.Context, communityID string, set erasure.Set) error {
	page := db.LockApprovalsQuotingParams{CommunityID: communityID, Ids: set.GetContentIds(), After: uuid.Nil.String()}
	for more := len(page.Ids) > 0; more; {
		err := s.Outbox.Commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) {
			q := db.New(tx)
			quoting, err := decodeAll(q.LockApprovalsQuoting(ctx, page))
			if err != nil {
				return nil, err
			}
			more = len(quoting) > 0
			var erasedIDs []string
			for _, h := range quoting {
				page.After = h.ID
				if h.eraseDeleted(set) {
					erasedIDs = append(erasedIDs, h.ID)
				}
				if err := h.saveErased(ctx, q); err != nil {
					return nil, err
				}
			}
			return erasureEvents(ctx, communityID, erasedIDs), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseDeleted removes deleted content from the approval, and reports whether the draft was erased and not only the thread's title. If
// only the thread was deleted, a draft that is pending or being published keeps its text.
func (h *held) eraseDeleted(set erasure.Set) (draftErased bool) {
	threadDeleted := set.Deleted(cmp.Or(h.draft.GetTopicId(), h.ID))
	if threadDeleted {
		h.Title = erasure.Title
		erasure.FromResult(h.result)
	}
	postDeleted := set.Deleted(h.ID) || set.Deleted(h.draft.GetPostId())
	waiting := h.Status == pending || h.Status == approved
	if !postDeleted && (!threadDeleted || waiting) {
		return false
	}
	h.ErasedAt = cmp.Or(h.ErasedAt, new(time.Now()))
	editErased := erasure.FromDraft(h.edited)
	return erasure.FromDraft(h.draft) || editErased
}

// EraseOldDrafts erases text that was never published, 30 days after its decision or expiry.
func (s *Service) EraseOldDrafts(ctx context.Context) error {
	for more := true; more; {
		err := s.Outbox.Commit(ctx, func(tx pgx.Tx) (erasures []*eventsv1.Event, err error) {
			q := db.New(tx)
			old, err := decodeAll(q.ClaimOldUnpublishedDrafts(ctx))
			if err != nil {
				return nil, err
			}
			more = len(old) > 0
			byCommunity := map[string][]string{}
			for _, h := range old {
				h.eraseUnpublished()
				if err := h.saveErased(ctx, q); err != nil {
					return nil, err
				}
				byCommunity[h.CommunityID] = append(byCommunity[h.CommunityID], h.ID)
			}
			for communityID, ids := range byCommunity {
				erasures = append(erasures, erasureEvents(ctx, communityID, ids)...)
			}
			return erasures, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseUnpublished keeps an approver's edit if that is what was published.
func (h *held) eraseUnpublished() {
	h.ErasedAt = new(time.Now())
	erasure.FromDraft(h.draft)
	if h.Status != applied {
		erasure.FromDraft(h.edited)
	}
	if opensThread := h.draft.TopicId == nil; opensThread {
		h.Title = h.final().GetTitle()
	}
}

func quotedBy(id string, draft *draftsv1.Draft) []string {
	return erasure.QuotedBy(&eventsv1.Subject{Id: id, TopicId: draft.GetTopicId(), PostId: draft.GetPostId()})
}

func erasureEvents(ctx context.Context, communityID string, approvalIDs []string) []*eventsv1.Event {
	if len(approvalIDs) == 0 {
		return nil
	}
	return []*eventsv1.Event{events.NewErasure(ctx, communityID, &eventsv1.Erasure{ApprovalIds: approvalIDs})}
}

func (h *held) saveErased(ctx context.Context, q *db.Queries) (err error) {
	row := db.SaveErasedParams{
		CommunityID:   h.CommunityID,
		ID:            h.ID,
		Title:         h.Title,
		ErasedAt:      h.ErasedAt,
		QuotedIds:     quotedBy(h.ID, h.draft),
		HasSecrets:    h.HasSecrets,
		Reason:        h.Reason,
		DecidedByName: h.DecidedByName,
	}
	row.Cause, err = proto.Marshal(h.cause)
	if err != nil {
		return fmt.Errorf("encode the cause: %w", err)
	}
	// A nil message encodes as nil, and so stays null.
	row.Draft, err = proto.Marshal(h.draft)
	if err != nil {
		return fmt.Errorf("encode the draft: %w", err)
	}
	row.EditedDraft, err = proto.Marshal(h.edited)
	if err != nil {
		return fmt.Errorf("encode the edited draft: %w", err)
	}
	row.Result, err = proto.Marshal(h.result)
	if err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	return q.SaveErased(ctx, row)
}
