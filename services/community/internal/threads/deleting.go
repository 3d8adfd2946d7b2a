package threads

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/erasure"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) DeleteTopic(ctx context.Context, req *communityv1.DeleteTopicRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := access.Topic(ctx, tx.Queries, req.GetTopicId())
		if err != nil {
			return err
		}
		topic := row.Topic
		if err := checkEditor(ctx, tx, topic, topic.AuthorID); err != nil {
			return err
		}
		if !tx.Caller.AtLeast(authz.Moderator) {
			const message = "Others have replied, and their replies would go with the topic. Flag it for a moderator instead."
			if err := refuseIfAnswered(ctx, tx, topic, message); err != nil {
				return err
			}
		}
		topic.Title = erasure.Title
		topic.Slug = topic.ID // The event must not contain the deleted title or slug.
		tx.Announce(ctx, eventtype.TopicDeleted, s.subject(tx.Caller, topic, topic.ID, ""), write.Details{"author_id": topic.AuthorID})
		return tx.DeleteTopic(ctx, db.DeleteTopicParams{CommunityID: topic.CommunityID, ID: topic.ID, Version: tx.Version()})
	})
}

func (s *Service) DeletePost(ctx context.Context, req *communityv1.DeletePostRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := access.Post(ctx, tx.Queries, req.GetPostId())
		if err != nil {
			return err
		}
		post := row.Post
		topic := row.Topic
		if err := checkEditor(ctx, tx, topic, post.AuthorID); err != nil {
			return err
		}
		if post.ID == topic.ID {
			return apierr.Invalid("post_id", "must be a reply: an opening post goes only with its topic")
		}
		if nullable.OrZero(topic.SolutionPostID) == post.ID {
			if err := s.unsolve(ctx, tx, topic, ""); err != nil {
				return err
			}
		}
		details := write.Details{"author_id": post.AuthorID, "topic_id": topic.ID}
		tx.Announce(ctx, eventtype.ReplyDeleted, s.subject(tx.Caller, topic, post.ID, ""), details)
		err = tx.DeleteReply(ctx, db.DeleteReplyParams{CommunityID: post.CommunityID, ID: post.ID, Version: tx.Version()})
		if err != nil {
			return err
		}
		return tx.UnlistReplies(ctx, post.CommunityID, post.ID)
	})
}
