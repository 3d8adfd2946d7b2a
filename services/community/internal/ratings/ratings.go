// Package ratings implements RatingService: whether replies and articles still work.
package ratings

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/standings"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements RatingService.
type Service struct {
	DB     *db.Queries
	Writer *write.Writer
	Site   links.Site
	Mail   notify.Schedule
}

func findAnswer(ctx context.Context, q *db.Queries, id string) (access.Text, error) {
	found, err := access.PostOrArticle(ctx, q, id)
	if err == nil && found.TopicID != nil && *found.TopicID == found.ID {
		err = apierr.Invalid("post_id", "must be a reply or an article: an opening post is no answer")
	}
	return found, err
}

// change runs a change to an answer, and returns its standing afterwards.
func (s *Service) change(ctx context.Context, id string, apply func(*write.Tx, access.Text) error) (*communityv1.Standing, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.Standing, error) {
		found, err := findAnswer(ctx, tx.Queries, id)
		if err != nil {
			return nil, err
		}
		if err := apply(tx, found); err != nil {
			return nil, err
		}
		controls, err := access.ControlsAuthor(ctx, tx.Queries, found.AuthorID)
		if err != nil {
			return nil, err
		}
		byID, err := standings.Load(ctx, tx.Queries, found.ID)
		return standings.Show(byID[found.ID], controls), err
	})
}

func (s *Service) RateAnswer(ctx context.Context, req *communityv1.RateAnswerRequest) (*communityv1.Standing, error) {
	return s.change(ctx, req.GetPostId(), func(tx *write.Tx, a access.Text) error {
		author, err := tx.GetPrincipal(ctx, a.AuthorID)
		if err != nil {
			return err
		}
		isHelpful := req.GetRating() == "helpful"
		if isHelpful && author == tx.Caller.PrincipalID() {
			return apierr.New(apierr.Forbidden, "You cannot rate your own answer as helpful, or your own agent's.")
		}
		changed, err := tx.PutRating(ctx, db.PutRatingParams{
			CommunityID:  tx.Caller.CommunityID(),
			AnswerID:     a.ID,
			RaterID:      tx.Caller.PrincipalID(),
			Rating:       req.GetRating(),
			Note:         req.GetNote(),
			NoteIsPublic: repliesWithoutApproval(tx.Caller),
		})
		if err != nil {
			return err
		}
		if changed == 0 {
			return tx.Unchanged()
		}
		tx.Publishes(req.GetNote())
		tx.Audit(ctx, "answer.rated", a.ID, write.Details{"rating": req.GetRating()})
		if isHelpful {
			return nil
		}
		return s.tellOutdated(ctx, tx, a, author)
	})
}

// repliesWithoutApproval keeps a note from being a way to publish that needs no approval.
func repliesWithoutApproval(caller authz.Caller) bool {
	const scope = "reply:create"
	return !caller.IsAgent() || caller.HasScope(scope) && slices.Contains(caller.GetAutoApprove(), scope)
}

// tellOutdated tells the moderators if the author has no inbox.
func (s *Service) tellOutdated(ctx context.Context, tx *write.Tx, a access.Text, author string) error {
	hasInbox, err := tx.IsAccount(ctx, author)
	if err != nil {
		return err
	}
	audience := notify.Audience{Type: notify.Outdated, IDs: []string{author}}
	if !hasInbox {
		audience.IDs, err = tx.ListModerators(ctx, tx.Caller.CommunityID())
		if err != nil {
			return err
		}
	}
	notice := db.PutNoticeParams{
		CommunityID: tx.Caller.CommunityID(),
		Event:       "answer.outdated",
		SubjectID:   a.ID,
		PageID:      *cmp.Or(a.TopicID, &a.ID),
		TopicID:     a.TopicID,
		ActorID:     new(tx.Caller.GetActorId()),
		CreatedAt:   time.Now(),
	}
	return s.Mail.Send(ctx, tx.Queries, notice, []string{tx.Caller.PrincipalID()}, audience)
}

func (s *Service) DeleteRating(ctx context.Context, req *communityv1.DeleteRatingRequest) (*communityv1.Standing, error) {
	return s.change(ctx, req.GetPostId(), func(tx *write.Tx, a access.Text) error {
		deleted, err := tx.DeleteRating(ctx, a.ID, tx.Caller.PrincipalID())
		if err != nil {
			return err
		}
		if deleted == 0 {
			return tx.Unchanged()
		}
		tx.Audit(ctx, "answer.unrated", a.ID, nil)
		return nil
	})
}

func (s *Service) ConfirmAnswer(ctx context.Context, req *communityv1.ConfirmAnswerRequest) (*communityv1.Standing, error) {
	return s.change(ctx, req.GetPostId(), func(tx *write.Tx, a access.Text) error {
		if err := access.CheckControls(ctx, tx.Queries, a.AuthorID, "Only its author or a moderator may confirm an answer."); err != nil {
			return err
		}
		tx.Audit(ctx, "answer.confirmed", a.ID, nil)
		return tx.ConfirmAnswer(ctx, a.ID, tx.Caller.CommunityID())
	})
}
