package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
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
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

var errKeyReused = apierr.New(apierr.Conflict, "This idempotency_key was used for a different write. Use a new key for each one.")

// submission is the state of one call to [Gate.Submit], which may be a retry of an earlier one.
type submission struct {
	draft          *draftsv1.Draft
	rule           authz.Rule
	caller         authz.Caller
	fingerprint    [sha256.Size]byte
	idempotencyKey string
	// hasSecrets is set for an agent's write that must be held for them.
	hasSecrets bool

	// ignoredID is an earlier held write that findEarlier should ignore.
	ignoredID string
	// inFlightID is an identical write that was just held and has not reached approvals yet.
	// Reusing its id ensures that the two create a single approval.
	inFlightID string
}

// fingerprint is stored in receipts, so it must stay the same for the same draft.
// It leaves out an edit's version, or a retry would be a new edit that undoes what a moderator changed in between.
func fingerprint(draft *draftsv1.Draft) [sha256.Size]byte {
	postID := draft.GetPostId()
	if draft.Solution != nil {
		postID = "" // It is new with each attempt.
	}
	fields := []string{
		draft.GetAction(), draft.GetCategory(), draft.GetTopicId(), draft.GetParentPostId(), postID,
		draft.GetTitle(), draft.GetContent(), strconv.FormatBool(draft.GetViaNetwork()),
	}
	if draft.Solution != nil {
		fields = append(fields, draft.GetSolution())
	}
	for _, tag := range draft.GetTags() {
		fields = append(fields, "tag", tag)
	}
	for _, name := range slices.Sorted(maps.Keys(draft.GetArguments())) {
		fields = append(fields, name, draft.GetArguments()[name])
	}
	// No field can hold a NUL, so no two drafts join to the same text.
	return sha256.Sum256([]byte(strings.Join(fields, "\x00")))
}

func (s *submission) receipt(id string) db.PutReceiptParams {
	return db.PutReceiptParams{
		ID:             id,
		CommunityID:    s.caller.CommunityID(),
		ActorID:        s.caller.GetActorId(),
		Fingerprint:    s.fingerprint[:],
		IdempotencyKey: nullable.IfSet(s.idempotencyKey),
	}
}

func (s *submission) equals(earlier *db.Receipt) bool {
	return bytes.Equal(earlier.Fingerprint, s.fingerprint[:])
}

// readAhead asks for the rows that an attempt begins with.
func (s *submission) readAhead(ctx context.Context, q *db.Queries) {
	_, _ = s.findEarlier(ctx, q)
	if id := s.draft.GetTopicId(); id != "" {
		_, _ = access.Topic(ctx, q, id)
	}
	if id := s.draft.GetParentPostId(); id != "" {
		_, _ = access.Post(ctx, q, id)
	}
}

// findEarlier finds the write that this one retries: by idempotency key if there is one, otherwise by content.
// Without a key, writing a deleted post again is a new write.
func (s *submission) findEarlier(ctx context.Context, q *db.Queries) (*db.Receipt, error) {
	community := s.caller.CommunityID()
	actor := s.caller.GetActorId()
	var earlier db.Receipt
	var err error
	if s.idempotencyKey != "" {
		earlier, err = q.FindReceiptByKey(ctx, db.FindReceiptByKeyParams{
			CommunityID:    community,
			ActorID:        actor,
			IdempotencyKey: s.idempotencyKey,
		})
	} else {
		earlier, err = q.FindReceiptByContent(ctx, db.FindReceiptByContentParams{
			CommunityID: community,
			ActorID:     actor,
			Fingerprint: s.fingerprint[:],
		})
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && earlier.Result == nil && earlier.ID == s.ignoredID:
		return nil, nil
	case err != nil:
		return nil, err
	case earlier.Result != nil && s.idempotencyKey == "":
		exists, err := q.PostExists(ctx, community, earlier.ID)
		if err != nil || !exists {
			return nil, err
		}
	}
	return &earlier, nil
}

func (s *submission) replay(earlier *db.Receipt) (Outcome, error) {
	if !s.equals(earlier) {
		return Outcome{}, errKeyReused
	}
	published := &draftsv1.Published{}
	if err := proto.Unmarshal(earlier.Result, published); err != nil {
		return Outcome{}, fmt.Errorf("decode a receipt: %w", err)
	}
	return Outcome{Published: published, Replayed: true}, nil
}
