package write

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/events"
	"github.com/hamlet/hamlet/internal/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

func newReceipt(caller authz.Caller, draft *communityv1.Draft, idempotencyKey string) db.InsertReceiptParams {
	// No field can hold a NUL, so no two drafts join to the same text.
	fingerprint := sha256.Sum256([]byte(strings.Join([]string{
		draft.GetAction(), draft.GetCategory(), draft.GetTopicId(), draft.GetParentPostId(), draft.GetPostId(), draft.GetTitle(), draft.GetContent(),
	}, "\x00")))
	return db.InsertReceiptParams{
		ID:             events.NewID(),
		CommunityID:    caller.CommunityID(),
		ActorID:        caller.GetActorId(),
		Fingerprint:    fingerprint[:],
		IdempotencyKey: nullable.IfSet(idempotencyKey),
	}
}

// earlierReceipt finds the write that this one repeats: by its key if it has one, and else by its content.
func (tx *Tx) earlierReceipt(ctx context.Context, receipt db.InsertReceiptParams) (*db.Receipt, error) {
	var earlier db.Receipt
	var err error
	if receipt.IdempotencyKey != nil {
		earlier, err = tx.FindReceiptByKey(ctx, db.FindReceiptByKeyParams{
			CommunityID: receipt.CommunityID, ActorID: receipt.ActorID, IdempotencyKey: *receipt.IdempotencyKey,
		})
	} else {
		earlier, err = tx.FindReceiptByContent(ctx, db.FindReceiptByContentParams{
			CommunityID: receipt.CommunityID, ActorID: receipt.ActorID, Fingerprint: receipt.Fingerprint,
		})
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	case !bytes.Equal(earlier.Fingerprint, receipt.Fingerprint):
		return nil, apierr.New(apierr.Conflict, "This idempotency_key was used for a different write. Use a new key for each one.")
	default:
		return &earlier, nil
	}
}

// firstResult is nil unless the write is a repeat. Without a key, writing a deleted post again is no repeat.
func (tx *Tx) firstResult(ctx context.Context, receipt db.InsertReceiptParams) (*communityv1.Published, error) {
	earlier, err := tx.earlierReceipt(ctx, receipt)
	if earlier == nil {
		return nil, err
	}
	if receipt.IdempotencyKey == nil {
		if stands, err := tx.PostStands(ctx, receipt.CommunityID, earlier.ID); !stands {
			return nil, err
		}
	}
	first := &communityv1.Published{}
	return first, proto.Unmarshal(earlier.Result, first)
}

// keepReceipt keeps none for a solution, which marking again does not duplicate.
func (tx *Tx) keepReceipt(ctx context.Context, receipt db.InsertReceiptParams, draft *communityv1.Draft, result *communityv1.Published) (err error) {
	if draft.GetAction() == MarkSolution {
		return nil
	}
	if receipt.Result, err = proto.Marshal(result); err != nil {
		return err
	}
	return tx.InsertReceipt(ctx, receipt)
}
