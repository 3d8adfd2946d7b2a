package network

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const (
	maxAnswers = 50
	// This is just over the longest post, since a thousand responses may be built at once.
	maxAnswerChars = 70_000
	// Beyond this many waiting calls per replica, a call returns at once. More would crowd other requests out of a gateway.
	maxWaiting = 1000
)

// CheckAnswer long-polls without holding a database connection: it checks, waits for an event, and checks again.
func (s *Service) CheckAnswer(ctx context.Context, req *communityv1.CheckAnswerRequest) (*communityv1.CheckAnswerResponse, error) {
	after, err := paging.ParseCursor("after", req.GetAfter())
	if err != nil {
		return nil, err
	}
	id := uuid.MustParse(req.GetQuestionId())
	if req.GetAfter() == "" {
		after.ID = id
	} else if after.ID != id {
		return nil, apierr.Invalid("after", "must come from a check of the same question")
	}
	woken, done := s.questions.Wait(req.GetQuestionId())
	defer done()
	waiting := s.waiting.Add(1)
	defer s.waiting.Add(-1)
	mayWait := waiting <= maxWaiting && req.GetWaitSeconds() > 0
	timeout := time.After(time.Duration(req.GetWaitSeconds()) * time.Second)
	for {
		state, err := s.check(ctx, after)
		if err != nil || !mayWait || hasUpdate(state, after) {
			return state, err
		}
		s.Log.DebugContext(ctx, "waiting for an answer", "question_id", req.GetQuestionId())
		select {
		case <-woken:
		case <-timeout:
			mayWait = false // Check once more, in case an event was lost.
		case <-s.Draining:
			return state, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// WakeWaiters wakes the calls that are waiting on an event's thread or approval.
func (s *Service) WakeWaiters(event *eventsv1.Event) {
	s.questions.Wake(cmp.Or(event.GetSubject().GetTopicId(), event.GetSubject().GetId()))
}

// hasUpdate reports whether a waiting call should return. Approval of the question does not count, since the asker would only wait again.
func hasUpdate(state *communityv1.CheckAnswerResponse, after paging.Key) bool {
	switch state.GetStatus() {
	case "rejected", "failed", "expired":
		return true
	default:
		solution := state.GetSolutionPostId().GetValue()
		return len(state.GetAnswers()) > 0 || solution != "" && solution != after.Text
	}
}

func (s *Service) check(ctx context.Context, after paging.Key) (*communityv1.CheckAnswerResponse, error) {
	state, err := s.checkThread(ctx, after)
	if !errors.Is(err, errNoThread) || authz.CallerFrom(ctx).IsAnonymous() {
		return state, err
	}
	approval, err := s.Approvals.GetHeldWrite(ctx, &approvalsv1.GetHeldWriteRequest{
		Id:          after.ID.String(),
		RequesterId: authz.CallerFrom(ctx).GetActorId(),
	})
	if err != nil {
		return nil, maskNotFound(err)
	}
	asker, err := access.EnterOnNetwork(ctx, s.DB, approval.GetCommunity())
	if err != nil {
		return nil, err
	}
	opensThread := approval.GetDraft().GetTopicId() == ""
	if !asker.GetCommunity().GetVisible() || !opensThread {
		return nil, errNoThread
	}
	state = &communityv1.CheckAnswerResponse{Status: approval.GetStatus(), NextAfter: after.Cursor(), Reason: approval.GetReason()}
	switch approval.GetStatus() {
	case "applied": // It was published since the first check, or has been deleted.
		return s.checkThread(ctx, after)
	case "pending", "approved":
		state.Status = "pending_approval"
	}
	return state, nil
}

func (s *Service) checkThread(ctx context.Context, after paging.Key) (*communityv1.CheckAnswerResponse, error) {
	release, err := s.CheckSlots.Acquire(ctx, after.ID.String())
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, topic, err := s.question(ctx, after.ID.String())
	if err != nil {
		return nil, err
	}
	query := db.ListAnswersParams{
		CommunityID: topic.CommunityID,
		TopicID:     topic.ID,
		AskerID:     topic.AuthorID,
		After:       after.Number,
		RowLimit:    maxAnswers,
	}
	answers, err := s.DB.ListAnswers(ctx, query)
	if err != nil {
		return nil, err
	}
	var ids []string
	var chars int32
	for _, answer := range answers {
		chars += answer.Chars
		if chars > maxAnswerChars {
			break
		}
		ids = append(ids, answer.ID)
		after.Number = answer.Position
	}
	if len(answers) == 0 && query.After > 0 { // Check whether any earlier answer still exists.
		query.After = 0
		query.RowLimit = 1
		answers, err = s.DB.ListAnswers(ctx, query)
		if err != nil {
			return nil, err
		}
	}

	state := &communityv1.CheckAnswerResponse{
		Status: "open",
		Url:    wrapperspb.String(s.Site.Topic(authz.CallerFrom(ctx).CommunitySlug(), topic.Slug)),
	}
	if topic.SolutionPostID != nil {
		state.Status = "solved"
		state.SolutionPostId = nullable.String(topic.SolutionPostID)
	} else if len(answers) > 0 {
		state.Status = "answered"
	}
	after.Text = state.GetSolutionPostId().GetValue()
	state.NextAfter = after.Cursor()
	state.Answers, err = s.Threads.Posts(ctx, topic, ids)
	return state, err
}
