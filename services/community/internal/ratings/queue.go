package ratings

import (
	"context"
	"math"

	"github.com/google/uuid"

	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/standings"
)

// muchUsed is how many must have found an answer helpful for it to need confirming each year.
const muchUsed = 3

// ListAnswersToReview has no filter on categories, since moderators see them all.
func (s *Service) ListAnswersToReview(
	ctx context.Context, req *communityv1.ListAnswersToReviewRequest,
) (*communityv1.ListAnswersToReviewResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	caller := authz.CallerFrom(ctx)
	query := db.ListAnswersToReviewParams{
		CommunityID: caller.CommunityID(),
		Outdated:    req.GetReason() != "unconfirmed",
		BelowCount:  math.MaxInt32,
		BelowID:     page.After.ID.String(),
		RowLimit:    page.Rows(),
	}
	if req.GetCursor() != "" {
		query.BelowCount = page.After.Number
	}
	if !query.Outdated {
		query.LeastHelpful = muchUsed
	}
	rows, err := s.DB.ListAnswersToReview(ctx, query)
	answers, next := paging.Cut(page, rows, func(row db.ListAnswersToReviewRow) (*communityv1.AnswerToReview, paging.Key) {
		id := row.Standing.AnswerID
		url := s.Site.Article(caller.CommunitySlug(), row.Slug)
		if row.TopicID != nil {
			url = s.Site.Reply(caller.CommunitySlug(), row.Slug, id)
		}
		return &communityv1.AnswerToReview{
			PostId: id, Title: row.Title, Url: url, Author: row.Author,
			Standing: standings.Show(db.ListStandingsRow{Standing: row.Standing}, true),
		}, paging.Key{Number: row.Standing.HelpfulCount, ID: uuid.MustParse(id)}
	})
	return &communityv1.ListAnswersToReviewResponse{Answers: answers, NextCursor: next}, err
}
