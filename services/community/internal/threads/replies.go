package threads

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) CreateReply(ctx context.Context, req *communityv1.CreateReplyRequest) (*communityv1.CreateReplyResponse, error) {
	// The draft names the topic by id, so that a retry is recognized whether it used the id or the slug.
	topicID, err := access.TopicID(ctx, s.DB, req.GetTopicId())
	if err != nil {
		return nil, err
	}
	draft := &draftsv1.Draft{
		TopicId: &topicID, ParentPostId: nullable.IfSet(req.GetParentPostId()), Content: req.GetContent(),
	}
	out, err := s.Gate.Submit(ctx, draft, req.GetIdempotencyKey())
	if err != nil {
		return nil, err
	}
	return &communityv1.CreateReplyResponse{
		PostId:   out.GetPostId(),
		TopicId:  out.GetTopicId(),
		Url:      out.GetUrl(),
		Replayed: out.Replayed,
	}, nil
}

// PublishReply is the [gate.Publisher] of a reply.
func (s *Service) PublishReply(ctx context.Context, tx *write.Tx, id string, draft *draftsv1.Draft) (*draftsv1.Published, error) {
	thread, err := access.Topic(ctx, tx.Queries, draft.GetTopicId())
	if err != nil {
		return nil, err
	}
	topic := thread.Topic
	switch {
	case topic.Locked:
		return nil, apierr.New(apierr.Locked, "This topic is locked, and takes no replies. Do not retry.").
			WithPageMessage("This topic is locked, and takes no replies.")
	case topic.DuplicateOf != nil:
		return nil, apierr.New(apierr.Locked, "This topic is closed as a duplicate. Reply to the topic %s instead.", *topic.DuplicateOf).
			WithPageMessage("This topic is closed as a duplicate, and takes no replies.")
	case topic.ReplyCount >= db.MaxReplies:
		return nil, apierr.New(apierr.Locked, "This topic is locked, because it has reached the limit of %d replies. "+
			"Open a new one.", db.MaxReplies)
	}

	post := db.InsertPostParams{ID: id, TopicID: topic.ID, Content: draft.GetContent(), ViaNetwork: draft.GetViaNetwork()}
	if parentID := draft.GetParentPostId(); parentID != "" {
		parent, err := tx.GetPost(ctx, topic.CommunityID, parentID)
		if errors.Is(err, pgx.ErrNoRows) || err == nil && parent.Topic.ID != topic.ID {
			return nil, apierr.New(apierr.NotFound, "This topic has no post with the id in parent_post_id.").
				WithPageMessage("The post that this reply answers has been deleted.")
		}
		if err != nil {
			return nil, err
		}
		post.ParentPostID = &parentID
		post.Depth = parent.Post.Depth + 1
	}
	if err := tx.Later.AllocateReplyPosition(ctx, topic.CommunityID, topic.ID); err != nil {
		return nil, err
	}
	if err := insertPost(ctx, tx, post); err != nil {
		return nil, err
	}
	subject := s.subject(tx.Caller, topic, id, draft.GetContent())
	tx.Announce(ctx, eventtype.ReplyCreated, subject, write.Details{"topic_id": topic.ID})
	return &draftsv1.Published{PostId: &id, TopicId: &topic.ID, Url: &subject.Url}, nil
}

// insertPost stores a post as the caller's.
func insertPost(ctx context.Context, tx *write.Tx, post db.InsertPostParams) error {
	post.CommunityID = tx.Caller.CommunityID()
	post.AuthorID = tx.Caller.GetActorId()
	post.Version = tx.Version()
	post.ApprovedBy = nullable.IfSet(tx.Approver.GetId())
	post.EditedByApprover = tx.EditedByApprover
	return tx.Later.InsertPost(ctx, post)
}
