package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

var errKeyReused = apierr.New(apierr.Conflict, "This idempotency_key was used for a different write. Use a new key for each one.")

// submission is a draft on its way through the gate, which may repeat an earlier one.
type submission struct {
	draft          *draftsv1.Draft
	rule           authz.Rule
	caller         authz.Caller
	fingerprint    [sha256.Size]byte
	idempotencyKey string

	// passedOverID is a held write that no longer stands in this one's way.
	passedOverID string
	// unqueuedID is an equal write that was held just now, and has not reached
	// approvals. Holding this one under the same id keeps the two one approval.
	unqueuedID string
}

// fingerprint is stored in receipts, so it must stay the same for the same draft.
func fingerprint(draft *draftsv1.Draft) [sha256.Size]byte {
	fields := []string{
		draft.GetAction(), draft.GetCategory(), draft.GetTopicId(), draft.GetParentPostId(), draft.GetPostId(),
		draft.GetTitle(), draft.GetContent(), strconv.FormatBool(draft.GetViaNetwork()),
	}
	for _, name := range slices.Sorted(maps.Keys(draft.GetArguments())) {
		fields = append(fields, name, draft.GetArguments()[name])
	}
	// No field can hold a NUL, so no two drafts join to the same text.
	return sha256.Sum256([]byte(strings.Join(fields, "\x00")))
}

func (s *submission) receipt(id string) db.PutReceiptParams {
	return db.PutReceiptParams{
		ID: id, CommunityID: s.caller.CommunityID(), ActorID: s.caller.GetActorId(),
		Fingerprint: s.fingerprint[:], IdempotencyKey: nullable.IfSet(s.idempotencyKey),
	}
}

func (s *submission) equals(earlier *db.Receipt) bool {
	return bytes.Equal(earlier.Fingerprint, s.fingerprint[:])
}

// findEarlier finds the write that this one repeats: by its key if it has one, and
// else by its content. Without a key, writing a deleted post again is no repeat.
func (s *submission) findEarlier(ctx context.Context, tx *write.Tx) (*db.Receipt, error) {
	community, actor := s.caller.CommunityID(), s.caller.GetActorId()
	var earlier db.Receipt
	var err error
	if s.idempotencyKey != "" {
		earlier, err = tx.FindReceiptByKey(ctx, db.FindReceiptByKeyParams{CommunityID: community, ActorID: actor, IdempotencyKey: s.idempotencyKey})
	} else {
		earlier, err = tx.FindReceiptByContent(ctx, db.FindReceiptByContentParams{CommunityID: community, ActorID: actor, Fingerprint: s.fingerprint[:]})
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && earlier.Result == nil && earlier.ID == s.passedOverID:
		return nil, nil
	case err != nil:
		return nil, err
	case earlier.Result != nil && s.idempotencyKey == "":
		if stands, err := tx.PostStands(ctx, community, earlier.ID); !stands {
			return nil, err
		}
	}
	return &earlier, nil
}

func (s *submission) replay(earlier *db.Receipt) (Outcome, error) {
	if !s.equals(earlier) {
		return Outcome{}, errKeyReused
	}
	first := Outcome{Published: &draftsv1.Published{}, Replayed: true}
	return first, proto.Unmarshal(earlier.Result, first.Published)
}
