package threads

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) UpdateTopic(ctx context.Context, req *communityv1.UpdateTopicRequest) (*communityv1.Topic, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Topic, error) {
		row, err := access.Topic(ctx, tx.Queries, req.GetTopicId())
		if err != nil {
			return nil, err
		}
		topic := row.Topic
		changes := write.Details{}
		if err := checkEditor(ctx, tx, topic, topic.AuthorID); err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), topicVersion(topic)); err != nil {
			return nil, err
		}
		former, _ := tx.Caller.CategorySlug(topic.CategoryID)
		category := former
		write.Set(changes, "category", &category, req.Category)
		write.Set(changes, "locked", &topic.Locked, req.Locked)
		if topic.Locked != row.Topic.Locked && !tx.Caller.AtLeast(authz.Moderator) {
			return nil, apierr.New(apierr.Forbidden, "Only a moderator may lock a topic.")
		}
		if category != former {
			changes["former_category"] = former
			if err := checkMove(ctx, tx, topic, former, category); err != nil {
				return nil, err
			}
		}
		write.SetText(changes, "title", &topic.Title, req.Title)
		write.SetTags(changes, &topic.Tags, req.GetTags(), req.GetUpdateMask())
		topic.CategoryID, err = tx.Caller.CategoryID(category)
		if err != nil {
			return nil, err
		}
		if req.DuplicateOf != nil {
			if err := setDuplicate(ctx, tx, &topic, req.GetDuplicateOf(), changes); err != nil {
				return nil, err
			}
		}
		if len(changes) == 0 {
			return s.showTopic(tx.Caller, topic, row.Author), tx.Unchanged()
		}

		tx.Publishes(topic.Tags...)
		opening, err := tx.GetPost(ctx, topic.CommunityID, topic.ID)
		if err != nil {
			return nil, err
		}
		tx.Announce(ctx, eventtype.TopicUpdated, s.subject(tx.Caller, topic, topic.ID, opening.Post.Content), changes)
		return s.showTopic(tx.Caller, topic, row.Author), saveTopic(ctx, tx, row.Topic, topic)
	})
}

func saveTopic(ctx context.Context, tx *write.Tx, before, topic db.Topic) error {
	if topic.Title != before.Title || topic.CategoryID != before.CategoryID || !slices.Equal(topic.Tags, before.Tags) {
		err := tx.StampThread(ctx, db.StampThreadParams{CommunityID: topic.CommunityID, TopicID: topic.ID, Version: tx.Version()})
		if err != nil {
			return err
		}
	}
	err := tx.UpdateTopic(ctx, db.UpdateTopicParams{
		CommunityID: topic.CommunityID, ID: topic.ID, Title: topic.Title, CategoryID: topic.CategoryID,
		Tags: topic.Tags, Locked: topic.Locked,
	})
	if err != nil || topic.Title == before.Title {
		return err
	}
	// This comes last, so that the revision with the old title keeps its own date.
	return tx.MarkEdited(ctx, db.MarkEditedParams{CommunityID: topic.CommunityID, ID: topic.ID, EditorID: tx.Caller.GetActorId()})
}

// checkMove keeps an asker from changing who can read what others wrote.
func checkMove(ctx context.Context, tx *write.Tx, topic db.Topic, from, to string) error {
	if tx.Caller.AtLeast(authz.Moderator) || !tx.Caller.IsRestricted(from) && !tx.Caller.IsRestricted(to) {
		return nil
	}
	return refuseIfAnswered(ctx, tx, topic,
		"Others have replied, so only a moderator may move this topic into or out of a restricted category.")
}

func refuseIfAnswered(ctx context.Context, tx *write.Tx, topic db.Topic, message string) error {
	answered, err := tx.HasRepliesByOthers(ctx, db.HasRepliesByOthersParams{
		CommunityID: topic.CommunityID,
		TopicID:     topic.ID,
		PrincipalID: tx.Caller.PrincipalID(),
	})
	if answered {
		return apierr.New(apierr.Forbidden, "%s", message)
	}
	return err
}

func (s *Service) UpdatePost(ctx context.Context, req *communityv1.UpdatePostRequest) (*communityv1.Post, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Post, error) {
		row, err := access.Post(ctx, tx.Queries, req.GetPostId())
		if err != nil {
			return nil, err
		}
		post := row.Post
		topic := row.Topic
		if err := checkEditor(ctx, tx, topic, post.AuthorID); err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), postVersion(post)); err != nil {
			return nil, err
		}
		if req.GetContent() == post.Content {
			shown, err := getPost(ctx, tx.Queries, post.ID)
			if err != nil {
				return nil, err
			}
			return shown, tx.Unchanged()
		}
		if err := s.replaceContent(ctx, tx, row, req.GetContent()); err != nil {
			return nil, err
		}
		return getPost(ctx, tx.Queries, post.ID)
	})
}

func (s *Service) replaceContent(ctx context.Context, tx *write.Tx, row db.GetPostRow, content string) error {
	eventType := eventtype.ReplyUpdated
	if row.Post.ID == row.Topic.ID {
		eventType = eventtype.TopicUpdated
	}
	tx.Announce(ctx, eventType, s.subject(tx.Caller, row.Topic, row.Post.ID, content), write.Details{"content": "changed"})
	return tx.EditPost(ctx, db.EditPostParams{
		CommunityID: row.Post.CommunityID, ID: row.Post.ID, Content: content, EditorID: tx.Caller.GetActorId(), Version: tx.Version(),
	})
}

func topicVersion(topic db.Topic) string {
	return etag.Of(
		topic.ID, topic.Title, topic.CategoryID, strconv.FormatBool(topic.Locked), nullable.OrZero(topic.DuplicateOf),
		strings.Join(topic.Tags, " "),
	)
}

func postVersion(post db.Post) string {
	return etag.Of(post.ID, post.Content)
}

func checkEditor(ctx context.Context, tx *write.Tx, topic db.Topic, authorID string) error {
	controls, err := access.ControlsAuthor(ctx, tx.Queries, authorID)
	switch {
	case err != nil:
		return err
	case tx.Caller.AtLeast(authz.Moderator):
		return nil
	case !controls:
		return apierr.New(apierr.Forbidden, "Only its author or a moderator may change or delete this.")
	case topic.Locked:
		return apierr.New(apierr.Locked, "This topic is locked, so only a moderator may change or delete anything in it.")
	default:
		return nil
	}
}
