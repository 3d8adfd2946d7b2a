package queue

import (
	"cmp"
	"context"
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

// EraseContent implements [events.Eraser]. A draft that it erases is in turn erased from the deliveries of webhooks.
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
			return erasureOf(ctx, communityID, erasedIDs), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseDeleted reports whether the draft went too, and not only the title of its thread.
// One that waits for a decision keeps its own text, which is not what was deleted.
func (h *held) eraseDeleted(set erasure.Set) (draftErased bool) {
	threadDeleted := set.Deleted(cmp.Or(h.draft.GetTopicId(), h.ID))
	if threadDeleted {
		h.Title = erasure.Title
		erasure.FromResult(h.result)
	}
	postDeleted := set.Deleted(h.ID) || set.Deleted(h.draft.GetPostId())
	if waiting := h.Status == pending || h.Status == approved; !postDeleted && (!threadDeleted || waiting) {
		return false
	}
	h.ErasedAt = cmp.Or(h.ErasedAt, new(time.Now()))
	editErased := erasure.FromDraft(h.edited)
	return erasure.FromDraft(h.draft) || editErased
}

// EraseOldDrafts erases the text that has gone unpublished for 30 days since its outcome.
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
				erasures = append(erasures, erasureOf(ctx, communityID, ids)...)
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

func erasureOf(ctx context.Context, communityID string, approvalIDs []string) []*eventsv1.Event {
	if len(approvalIDs) == 0 {
		return nil
	}
	return []*eventsv1.Event{events.NewErasure(ctx, communityID, &eventsv1.Erasure{ApprovalIds: approvalIDs})}
}

func (h *held) saveErased(ctx context.Context, q *db.Queries) (err error) {
	row := db.SaveErasedParams{CommunityID: h.CommunityID, ID: h.ID, Title: h.Title, ErasedAt: h.ErasedAt, QuotedIds: quotedBy(h.ID, h.draft)}
	// A nil message encodes as nil, and so stays null.
	if row.Draft, err = proto.Marshal(h.draft); err != nil {
		return err
	}
	if row.EditedDraft, err = proto.Marshal(h.edited); err != nil {
		return err
	}
	if row.Result, err = proto.Marshal(h.result); err != nil {
		return err
	}
	return q.SaveErased(ctx, row)
}
