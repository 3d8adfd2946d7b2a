// Package flags implements FlagService: what members ask moderators to look at.
package flags

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// maxOpenFlagsOfReporter is how many open flags one person may have on one target.
const maxOpenFlagsOfReporter = 5

// Service implements FlagService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
}

func (s *Service) FlagContent(ctx context.Context, req *communityv1.FlagContentRequest) (*communityv1.FlagContentResponse, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.FlagContentResponse, error) {
		flag := db.InsertFlagParams{
			ID:          events.NewID(),
			CommunityID: tx.Caller.CommunityID(),
			ReporterID:  tx.Caller.GetActorId(),
			TargetType:  cmp.Or(req.GetTargetType(), "post"),
			TargetID:    req.GetPostId(),
			Reason:      req.GetReason(),
			Details:     req.GetDetails(),
		}
		if err := copyTarget(ctx, tx, &flag); err != nil {
			return nil, database.OrMissing(err, flag.TargetType)
		}
		earlier, err := tx.ListOwnOpenFlags(ctx, db.ListOwnOpenFlagsParams{
			CommunityID: flag.CommunityID,
			ReporterID:  flag.ReporterID,
			TargetID:    flag.TargetID,
			Reason:      flag.Reason,
			Details:     flag.Details,
			Title:       flag.Title,
			Content:     flag.Content,
		})
		if err != nil {
			return nil, err
		}
		for _, open := range earlier {
			if open.IsSame {
				return &communityv1.FlagContentResponse{FlagId: open.ID, Status: "open", Replayed: true}, tx.Unchanged()
			}
		}
		if len(earlier) >= maxOpenFlagsOfReporter {
			return nil, apierr.New(apierr.Conflict, "You have %d open flags on this, which is the limit. "+
				"Wait for a moderator to look at them.", len(earlier))
		}
		subject := &eventsv1.Subject{Id: flag.ID, Title: flag.Reason, Content: flag.Details, Url: s.Site.Flags(tx.Caller.CommunitySlug())}
		if err := announce(ctx, tx, eventtype.FlagCreated, subject, flag.TargetType, flag.TargetID); err != nil {
			return nil, err
		}
		return &communityv1.FlagContentResponse{FlagId: flag.ID, Status: "open"}, tx.InsertFlag(ctx, flag)
	})
}

// announce gives a flag's event the category of its target, since the flag's text may reveal a restricted post.
func announce(ctx context.Context, tx *write.Tx, eventType string, subject *eventsv1.Subject, targetType, targetID string) (err error) {
	subject.Category, err = tx.GetCategoryOfFlagged(ctx, tx.Caller.CommunityID(), targetID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	tx.Announce(ctx, eventType, subject, write.Details{"target_type": targetType, "target_id": targetID})
	return nil
}

// copyTarget checks that the caller can see the target, and copies its current author and text into the flag.
func copyTarget(ctx context.Context, tx *write.Tx, flag *db.InsertFlagParams) error {
	switch flag.TargetType {
	case "user":
		flag.AuthorID = flag.TargetID
		_, err := tx.GetProfile(ctx, flag.CommunityID, flag.TargetID)
		return err
	case "message":
		message, err := tx.GetMessageOfParticipant(ctx, db.GetMessageOfParticipantParams{
			CommunityID: flag.CommunityID,
			ID:          flag.TargetID,
			UserID:      flag.ReporterID,
		})
		flag.AuthorID = message.AuthorID
		flag.Content = message.Content
		return err
	}
	row, err := access.Post(ctx, tx.Queries, flag.TargetID)
	if apierr.Is(err, apierr.NotFound) {
		return copyArticle(ctx, tx, flag)
	}
	if err != nil {
		return err
	}
	opensTopic := row.Topic.ID == flag.TargetID
	if flag.TargetType == "topic" && !opensTopic {
		return apierr.Missing("topic")
	}
	if opensTopic {
		flag.Title = row.Topic.Title
	}
	flag.AuthorID = row.Post.AuthorID
	flag.Content = row.Post.Content
	return nil
}

// copyArticle takes a flag on a post or a topic for one on an article, since `get_topic` shows an article as both.
func copyArticle(ctx context.Context, tx *write.Tx, flag *db.InsertFlagParams) error {
	row, err := access.Article(ctx, tx.Queries, flag.TargetID)
	if apierr.Is(err, apierr.NotFound) {
		return apierr.Missing(flag.TargetType)
	}
	flag.TargetType = "article"
	flag.AuthorID = row.Article.AuthorID
	flag.Title = row.Article.Title
	flag.Content = row.Article.Content
	return err
}
