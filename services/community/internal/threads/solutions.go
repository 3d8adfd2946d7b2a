package threads

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) MarkSolution(ctx context.Context, req *communityv1.MarkSolutionRequest) (*communityv1.MarkSolutionResponse, error) {
	reply, err := access.Post(ctx, s.DB, req.GetPostId())
	if err != nil {
		return nil, err
	}
	draft := &draftsv1.Draft{TopicId: &reply.Topic.ID, PostId: &reply.Post.ID, Content: reply.Post.Content}
	out, err := s.Gate.Submit(ctx, draft, "")
	if err != nil {
		return nil, err
	}
	return &communityv1.MarkSolutionResponse{PostId: out.GetPostId(), Marked: out.GetMarked()}, nil
}

// PublishSolution is the [gate.Publisher] that accepts a reply.
func (s *Service) PublishSolution(ctx context.Context, tx *write.Tx, _ string, draft *draftsv1.Draft) (*draftsv1.Published, error) {
	row, err := solutionCandidate(ctx, tx, draft.GetPostId())
	if err != nil {
		return nil, err
	}
	reply := row.Post
	topic := row.Topic
	if reply.Content != draft.GetContent() {
		return nil, apierr.New(apierr.Conflict, "The reply was edited after it was chosen as the solution. Read it again, then decide.").
			WithPageMessage("The reply was edited after it was chosen as the solution.")
	}
	result := &draftsv1.Published{PostId: &reply.ID, Marked: new(true)}
	if nullable.OrZero(topic.SolutionPostID) == reply.ID {
		return result, tx.Unchanged()
	}
	subject := s.subject(tx.Caller, topic, reply.ID, reply.Content)
	tx.Announce(ctx, eventtype.SolutionMarked, subject, write.Details{"topic_id": topic.ID})
	return result, setSolution(ctx, tx, topic, &reply.ID)
}

func (s *Service) UnmarkSolution(ctx context.Context, req *communityv1.UnmarkSolutionRequest) (*communityv1.MarkSolutionResponse, error) {
	return &communityv1.MarkSolutionResponse{PostId: req.GetPostId()}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := solutionCandidate(ctx, tx, req.GetPostId())
		switch {
		case err != nil:
			return err
		case row.Topic.SolutionPostID == nil:
			return tx.Unchanged()
		case *row.Topic.SolutionPostID != row.Post.ID:
			return apierr.New(apierr.Conflict, "Another reply is this thread's solution. Read it again, then decide.")
		default:
			return s.unsolve(ctx, tx, row.Topic, row.Post.Content)
		}
	})
}

func (s *Service) unsolve(ctx context.Context, tx *write.Tx, topic db.Topic, content string) error {
	subject := s.subject(tx.Caller, topic, *topic.SolutionPostID, content)
	tx.Announce(ctx, eventtype.SolutionUnmarked, subject, write.Details{"topic_id": topic.ID})
	return setSolution(ctx, tx, topic, nil)
}

// solutionCandidate finds a reply that the caller may mark or unmark as the solution.
func solutionCandidate(ctx context.Context, tx *write.Tx, postID string) (db.GetPostRow, error) {
	row, err := access.Post(ctx, tx.Queries, postID)
	if err != nil {
		return row, err
	}
	controls, err := access.ControlsAuthor(ctx, tx.Queries, row.Topic.AuthorID)
	switch {
	case err != nil:
		return row, err
	case !controls:
		return row, apierr.New(apierr.Forbidden, "Only the topic's author or a moderator may choose its solution.")
	case row.Post.ID == row.Topic.ID:
		return row, apierr.Invalid("post_id", "must be a reply: the opening post cannot be its own solution")
	default:
		return row, nil
	}
}

// setSolution sets the solution, or removes it if postID is nil. Search stores on every post whether its thread is solved,
// so the whole thread is reindexed unless the solution only moves from one reply to another.
func setSolution(ctx context.Context, tx *write.Tx, topic db.Topic, postID *string) error {
	if err := tx.SetSolution(ctx, db.SetSolutionParams{CommunityID: topic.CommunityID, ID: topic.ID, SolutionPostID: postID}); err != nil {
		return err
	}
	if topic.SolutionPostID != nil && postID != nil {
		return tx.StampPosts(ctx, db.StampPostsParams{
			CommunityID: topic.CommunityID, IDs: []string{*topic.SolutionPostID, *postID}, Version: tx.Version(),
		})
	}
	return tx.StampThread(ctx, db.StampThreadParams{CommunityID: topic.CommunityID, TopicID: topic.ID, Version: tx.Version()})
}
