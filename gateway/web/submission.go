package web

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	// formIDField is a hidden field in every form. It gets a new value each time the page is rendered.
	formIDField = "form_id"
	// actionTimeout limits how long an action runs. An older claim must have been left by a gateway that stopped.
	actionTimeout = time.Minute
)

var errOutcomeUnknown = apierr.New(apierr.Conflict,
	"This was sent before, and Hamlet cannot tell whether it went through. Check that, and send it again if it did not.")

// outcome is an action's result. It is stored as JSON, so that a duplicate submission gets the same response.
type outcome struct {
	// Next is the redirect target, or the page that shows Secret.
	Next   string
	Notice notice
	// Secret is a key or a link that was just made.
	Secret string
	// SignIn starts a sign-in, or ends it if it has no token.
	SignIn *signIn
	// Unknown is set if the action failed but may have taken effect.
	Unknown bool
}

type signIn struct {
	Token   string
	Expires time.Time
}

// submission identifies a form by its path, values and credential. A second POST with the same ones is a duplicate.
type submission struct {
	id [sha256.Size]byte
	// key encrypts the outcome, which may hold a secret. It is stored nowhere.
	key [sha256.Size]byte
}

var formIDPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// sentFormID returns the submitted form's id, or "" if it is missing or malformed.
func (v *visit) sentFormID() string { return formIDPattern.FindString(v.r.PostForm.Get(formIDField)) }

// newSubmission returns nil for a form with no id.
func newSubmission(v *visit, credential string) *submission {
	if v.sentFormID() == "" {
		return nil
	}
	key := sha256.Sum256([]byte(v.r.URL.EscapedPath() + "?" + v.r.PostForm.Encode() + " " + credential))
	return &submission{id: sha256.Sum256(key[:]), key: key}
}

// idempotencyKey lets the service deduplicate a post whose response never reached the gateway.
func (s *submission) idempotencyKey() string { return hex.EncodeToString(s.id[:]) }

// runOnce runs the action, or for a duplicate waits for the first submission's outcome. A form that was refused may run again.
func (s *site) runOnce(v *visit, sent *submission, do action) (outcome, error) {
	if sent == nil {
		return do(v)
	}
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		earlier, err := s.submissions.BeginSubmission(context.WithoutCancel(v.ctx), &communityv1.BeginSubmissionRequest{Id: sent.id[:]})
		switch {
		case err != nil:
			return outcome{}, err
		case earlier.GetClaimed():
			return s.runClaimed(v, sent, do)
		case len(earlier.GetOutcome()) > 0:
			return v.replay(sent, earlier.GetOutcome())
		case time.Duration(earlier.GetAgeSeconds())*time.Second >= actionTimeout:
			return outcome{}, v.outcomeUnknown()
		}
		select {
		case <-time.After(wait):
		case <-v.ctx.Done():
			return outcome{}, v.ctx.Err()
		}
	}
}

// runClaimed runs the action to its end even if the visitor disconnects, because a double click cancels the first request and the
// second then waits for its outcome.
func (s *site) runClaimed(v *visit, sent *submission, do action) (outcome, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.ctx), actionTimeout)
	defer cancel()
	requestCtx := v.ctx
	defer func() { v.ctx = requestCtx }()
	v.ctx = ctx

	v.r.PostForm.Set("idempotency_key", sent.idempotencyKey())
	done, err := do(v)
	switch {
	case err == nil && v.wrote:
		s.endSubmission(v, sent, &done)
	case err != nil && v.mayHaveWritten:
		s.endSubmission(v, sent, &outcome{Unknown: true})
	default:
		s.endSubmission(v, sent, nil)
	}
	return done, err
}

// endSubmission stores the outcome for duplicates. A nil outcome releases the claim, so that the form can be submitted again.
func (s *site) endSubmission(v *visit, sent *submission, done *outcome) {
	end := &communityv1.EndSubmissionRequest{Id: sent.id[:]}
	var err error
	if done != nil {
		end.Outcome, err = sent.seal(*done)
	}
	if err == nil {
		_, err = s.submissions.EndSubmission(context.WithoutCancel(v.ctx), end)
	}
	if err != nil {
		s.Log.WarnContext(v.ctx, "storing a form's outcome failed; a duplicate submission will be refused", "error", err)
	}
}

// outcomeUnknown drops the form's id, so that the visitor can deliberately submit it again.
func (v *visit) outcomeUnknown() error {
	v.r.PostForm.Del(formIDField)
	return errOutcomeUnknown
}

// replay returns a stored outcome. One with a secret is returned only while the sign-in that created it is valid.
func (v *visit) replay(sent *submission, sealed []byte) (outcome, error) {
	done, err := sent.open(sealed)
	if done.Unknown {
		return outcome{}, v.outcomeUnknown()
	}
	if err != nil || done.Secret == "" {
		return done, err
	}
	if err := v.loadUser(); err != nil {
		return outcome{}, err
	}
	if v.Me == nil {
		return outcome{}, errSignedOut
	}
	return done, nil
}

func (s *submission) seal(done outcome) ([]byte, error) {
	aead, err := s.aead()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(done)
	if err != nil {
		return nil, fmt.Errorf("encode the form's outcome: %w", err)
	}
	return aead.Seal(nil, nil, encoded, nil), nil
}

func (s *submission) open(sealed []byte) (done outcome, err error) {
	aead, err := s.aead()
	if err != nil {
		return done, err
	}
	encoded, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return done, fmt.Errorf("decrypt the form's outcome: %w", err)
	}
	if err := json.Unmarshal(encoded, &done); err != nil {
		return done, fmt.Errorf("decode the form's outcome: %w", err)
	}
	return done, nil
}

func (s *submission) aead() (cipher.AEAD, error) {
	block, err := aes.NewCipher(s.key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
