package questions

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

const (
	maxAnswers = 50
	// This is just over the longest post, since a thousand responses may be built at once.
	maxAnswerChars = 70_000
	// Beyond this many waiting calls per replica, a call returns at once. More would crowd other requests out of a gateway.
	maxWaiting = 1000
)

// Check long-polls without holding a database connection: it checks, waits for an event, and checks again.
func (s *Service) Check(ctx context.Context, req Request, view View) (*communityv1.CheckAnswerResponse, error) {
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
		state, err := s.check(ctx, view, after)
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
	s.questions.Wake(event.GetSubject().GetTopicId())
	s.questions.Wake(event.GetSubject().GetId())
}

// hasUpdate reports whether a waiting call should return. Approval of the question does not count, since the asker would only wait again.
func hasUpdate(state *communityv1.CheckAnswerResponse, after paging.Key) bool {
	switch state.GetStatus() {
	case "rejected", "failed", "expired", "duplicate", Applied:
		return true
	default:
		solution := state.GetSolutionPostId().GetValue()
		return len(state.GetAnswers()) > 0 || solution != "" && solution != after.Text
	}
}

func (s *Service) check(ctx context.Context, view View, after paging.Key) (*communityv1.CheckAnswerResponse, error) {
	state, threadErr := s.checkThread(ctx, view, after)
	if !apierr.Is(threadErr, apierr.NotFound) || authz.CallerFrom(ctx).IsAnonymous() {
		return state, threadErr
	}
	approval, err := s.Approvals.GetHeldWrite(ctx, &approvalsv1.GetHeldWriteRequest{
		Id:          after.ID.String(),
		RequesterId: authz.CallerFrom(ctx).GetActorId(),
	})
	if apierr.Is(err, apierr.NotFound) {
		return nil, threadErr
	}
	if err != nil {
		return nil, err
	}
	shown, err := view.ShowsHeldWrite(ctx, approval)
	if err != nil || !shown {
		return nil, cmp.Or(err, threadErr)
	}
	if opensThread := approval.GetDraft().GetTopicId() == ""; opensThread && approval.GetStatus() == Applied {
		return s.checkThread(ctx, view, after) // It was published since the first check, or has been deleted.
	}
	return &communityv1.CheckAnswerResponse{
		Status:    StatusOf(approval),
		NextAfter: after.Cursor(),
		Url:       nullable.String(nullable.IfSet(approval.GetResult().GetUrl())),
		Reason:    approval.GetReason(),
		Result:    approval.GetResult(),
	}, nil
}

func (s *Service) checkThread(ctx context.Context, view View, after paging.Key) (*communityv1.CheckAnswerResponse, error) {
	release, err := s.CheckSlots.Acquire(ctx, after.ID.String())
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, topic, err := view.FindTopic(ctx, after.ID.String())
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
	if topic.AuthorID == authz.CallerFrom(ctx).GetActorId() {
		state.Result = &draftsv1.Published{TopicId: &topic.ID, Slug: &topic.Slug, Url: &state.Url.Value, Title: &topic.Title}
	}
	switch {
	case topic.SolutionPostID != nil:
		state.Status = "solved"
		state.SolutionPostId = nullable.String(topic.SolutionPostID)
	case topic.DuplicateOf != nil:
		state.Status = "duplicate"
		state.DuplicateOf = topic.DuplicateOf
	case len(answers) > 0:
		state.Status = "answered"
	}
	after.Text = state.GetSolutionPostId().GetValue()
	state.NextAfter = after.Cursor()
	state.Answers, err = s.Posts(ctx, topic, ids)
	return state, err
}
