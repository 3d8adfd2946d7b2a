package queue

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/text/secrets"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

func (h *held) secrets() []*draftsv1.Secret {
	if !h.HasSecrets {
		return nil
	}
	return secrets.InDraft(h.draft)
}

// forgetSecrets masks the stored draft. That of a write which is not published as it stands has no more use for them.
func (h *held) forgetSecrets(ctx context.Context, q *db.Queries) error {
	if !h.HasSecrets {
		return nil
	}
	h.Title = secrets.MaskerOfDraft(h.draft).Mask(h.Title)
	secrets.MaskDraft(h.draft)
	h.HasSecrets = false
	return h.saveErased(ctx, q)
}

// Redact implements [events.Eraser].
func (s *Service) Redact(ctx context.Context, r erasure.Redaction) error {
	page := db.LockApprovalsToRedactParams{
		CommunityID: nullable.IfSet(r.GetCommunityId()), Texts: append(r.InLowerCase(), r.GetOlds()...),
		ActorIds: r.ActorIDs(), After: uuid.Nil.String(),
	}
	for more := true; more; {
		err := s.Outbox.Commit(ctx, func(tx pgx.Tx) ([]*eventsv1.Event, error) {
			q := db.New(tx)
			found, err := decodeAll(q.LockApprovalsToRedact(ctx, page))
			more = len(found) > 0
			for _, h := range found {
				page.After = h.ID
				h.redact(r)
				if err := h.saveErased(ctx, q); err != nil {
					return nil, err
				}
			}
			return nil, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *held) redact(r erasure.Redaction) {
	h.Title = r.Text(h.Title)
	if h.Reason != nil {
		h.Reason = new(r.Text(*h.Reason))
	}
	h.DecidedByName = r.Name(nullable.OrZero(h.DecidedByID), h.DecidedByName)
	r.FromCause(h.cause)
	r.FromDraft(h.draft)
	r.FromDraft(h.edited)
	r.FromResult(h.result)
}
