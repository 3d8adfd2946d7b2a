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
	mostAnswers = 50
	// It has room for the longest post and little more, since a thousand callers may be answered at once.
	mostAnswerChars = 70_000
	// Past this many waiting calls on a replica, the next returns at once. More would crowd other requests out of a gateway.
	mostWaiting = 1000
)

// CheckAnswer holds no database connection while it waits: it looks, waits for an event, and looks again.
func (s *Service) CheckAnswer(ctx context.Context, req *communityv1.CheckAnswerRequest) (*communityv1.CheckAnswerResponse, error) {
	after, err := paging.ParseCursor("after", req.GetAfter())
	if err != nil {
		return nil, err
	}
	if id := uuid.MustParse(req.GetQuestionId()); req.GetAfter() == "" {
		after.ID = id
	} else if after.ID != id {
		return nil, apierr.Invalid("after", "must come from a check of the same question")
	}
	woken, done := s.questions.Wait(req.GetQuestionId())
	defer done()
	defer s.waiting.Add(-1)
	mayWait := s.waiting.Add(1) <= mostWaiting && req.GetWaitSeconds() > 0
	patience := time.After(time.Duration(req.GetWaitSeconds()) * time.Second)
	for {
		state, err := s.look(ctx, after)
		if err != nil || !mayWait || isNews(state, after) {
			return state, err
		}
		s.Log.DebugContext(ctx, "waiting for an answer", "question_id", req.GetQuestionId())
		select {
		case <-woken:
		case <-patience:
			mayWait = false // One more look covers an event that was lost.
		case <-s.Draining:
			return state, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Notice wakes those who wait on the thread or the approval that an event concerns.
func (s *Service) Notice(event *eventsv1.Event) {
	s.questions.Wake(cmp.Or(event.GetSubject().GetTopicId(), event.GetSubject().GetId()))
}

// isNews leaves out a question's being approved, about which its asker can do nothing but wait on.
func isNews(state *communityv1.CheckAnswerResponse, after paging.Key) bool {
	switch state.GetStatus() {
	case "rejected", "failed", "expired":
		return true
	default:
		solution := state.GetSolutionPostId().GetValue()
		return len(state.GetAnswers()) > 0 || solution != "" && solution != after.Text
	}
}

func (s *Service) look(ctx context.Context, after paging.Key) (*communityv1.CheckAnswerResponse, error) {
	state, err := s.lookAtThread(ctx, after)
	if !errors.Is(err, errNoThread) || authz.CallerFrom(ctx).IsAnonymous() {
		return state, err
	}
	approval, err := s.Approvals.GetHeldWrite(ctx, &approvalsv1.GetHeldWriteRequest{Id: after.ID.String(), RequesterId: authz.CallerFrom(ctx).GetActorId()})
	if err != nil {
		return nil, oneNotFound(err)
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
	case "applied": // Either just now, or it has been removed since.
		return s.lookAtThread(ctx, after)
	case "pending", "approved":
		state.Status = "pending_approval"
	}
	return state, nil
}

func (s *Service) lookAtThread(ctx context.Context, after paging.Key) (*communityv1.CheckAnswerResponse, error) {
	endTurn, err := s.Looks.Acquire(ctx, after.ID.String())
	if err != nil {
		return nil, err
	}
	defer endTurn()
	ctx, topic, err := s.question(ctx, after.ID.String())
	if err != nil {
		return nil, err
	}
	query := db.ListAnswersParams{CommunityID: topic.CommunityID, TopicID: topic.ID, AskerID: topic.AuthorID, After: after.Number, RowLimit: mostAnswers}
	answers, err := s.DB.ListAnswers(ctx, query)
	if err != nil {
		return nil, err
	}
	var ids []string
	var chars int32
	for _, answer := range answers {
		if chars += answer.Chars; chars > mostAnswerChars {
			break
		}
		ids, after.Number = append(ids, answer.ID), answer.Position
	}
	if len(answers) == 0 && query.After > 0 { // Those that were seen may all have been deleted.
		query.After, query.RowLimit = 0, 1
		if answers, err = s.DB.ListAnswers(ctx, query); err != nil {
			return nil, err
		}
	}

	state := &communityv1.CheckAnswerResponse{Status: "open", Url: wrapperspb.String(s.Site.Topic(authz.CallerFrom(ctx).CommunitySlug(), topic.Slug))}
	if topic.SolutionPostID != nil {
		state.Status, state.SolutionPostId = "solved", nullable.String(topic.SolutionPostID)
	} else if len(answers) > 0 {
		state.Status = "answered"
	}
	after.Text = state.GetSolutionPostId().GetValue()
	state.NextAfter = after.Cursor()
	state.Answers, err = s.Threads.Posts(ctx, topic, ids)
	return state, err
}
