package web

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	// formIDField is in every form, with a value that is new each time its page is drawn.
	formIDField = "form_id"
	// longestAction is how long a form may take. A claim that is older was left by a gateway that stopped.
	longestAction = time.Minute
)

var errOutcomeUnknown = apierr.New(apierr.Conflict,
	"This was sent before, and Hamlet cannot tell whether it went through. Check that, and send it again if it did not.")

// outcome is what a form did. It has all that is needed to answer the form again.
type outcome struct {
	// Next is where to go. With a Secret, it is the page that shows that.
	Next   string
	Notice notice
	// Secret is a key or a link that was just made.
	Secret string
	// SignIn starts a sign-in, or ends it if it has no token.
	SignIn *signIn
	// Unknown is set if the form failed at a point where it may have been carried out.
	Unknown bool
}

type signIn struct {
	Token   string
	Expires time.Time
}

// submission is a form with the values that it was sent with. Sending the same again is a repeat.
type submission struct {
	id [sha256.Size]byte
	// key encrypts the outcome, which may hold a secret. It is stored nowhere.
	key [sha256.Size]byte
}

var formIDPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// sentFormID is empty for a form that no page of ours has drawn.
func (v *visit) sentFormID() string { return formIDPattern.FindString(v.r.PostForm.Get(formIDField)) }

// newSubmission returns nil for a form with no id.
func newSubmission(v *visit, credential string) *submission {
	if v.sentFormID() == "" {
		return nil
	}
	key := sha256.Sum256([]byte(v.r.URL.EscapedPath() + "?" + v.r.PostForm.Encode() + " " + credential))
	return &submission{id: sha256.Sum256(key[:]), key: key}
}

// idempotencyKey also covers a post whose answer was lost between the gateway and the service.
func (s *submission) idempotencyKey() string { return hex.EncodeToString(s.id[:]) }

// once carries out a form, or returns what came of it when it was first sent. A refused form may be sent again.
func (s *site) once(v *visit, sent *submission, do action) (outcome, error) {
	if sent == nil {
		return do(v)
	}
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		earlier, err := s.submissions.BeginSubmission(context.WithoutCancel(v.ctx), &communityv1.BeginSubmissionRequest{Id: sent.id[:]})
		switch {
		case err != nil:
			return outcome{}, err
		case earlier.GetClaimed():
			return s.carryOut(v, sent, do)
		case len(earlier.GetOutcome()) > 0:
			return v.repeat(sent, earlier.GetOutcome())
		case time.Duration(earlier.GetAgeSeconds())*time.Second >= longestAction:
			return outcome{}, v.outcomeUnknown()
		}
		select {
		case <-time.After(wait):
		case <-v.ctx.Done():
			return outcome{}, v.ctx.Err()
		}
	}
}

// carryOut goes on if the visitor leaves. A second click abandons the first request, and then waits for its outcome.
func (s *site) carryOut(v *visit, sent *submission, do action) (outcome, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.ctx), longestAction)
	defer cancel()
	defer func(visitors context.Context) { v.ctx = visitors }(v.ctx)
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

// endSubmission stores the outcome for repeats. With none, it lets the form be sent again.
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
		s.Log.WarnContext(v.ctx, "a form's outcome was not stored, so a repeat of it will be refused", "error", err)
	}
}

// outcomeUnknown gives the form a new id, with which it can be sent once more.
func (v *visit) outcomeUnknown() error {
	v.r.PostForm.Del(formIDField)
	return errOutcomeUnknown
}

// repeat shows a secret again only while the sign-in that made it lasts.
func (v *visit) repeat(sent *submission, sealed []byte) (outcome, error) {
	done, err := sent.open(sealed)
	if done.Unknown {
		return outcome{}, v.outcomeUnknown()
	}
	if err != nil || done.Secret == "" {
		return done, err
	}
	if err := v.identify(); err != nil {
		return outcome{}, err
	}
	if v.Me == nil {
		return outcome{}, errSignedOut
	}
	return done, nil
}

func (s *submission) seal(done outcome) ([]byte, error) {
	box, err := s.box()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(done)
	return box.Seal(nil, nil, encoded, nil), err
}

func (s *submission) open(sealed []byte) (done outcome, err error) {
	box, err := s.box()
	if err != nil {
		return done, err
	}
	encoded, err := box.Open(nil, nil, sealed, nil)
	if err != nil {
		return done, err
	}
	err = json.Unmarshal(encoded, &done)
	return done, err
}

func (s *submission) box() (cipher.AEAD, error) {
	block, err := aes.NewCipher(s.key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
