package transfer

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// findPostOrArticle returns the Hamlet id of the post or the article that a record names.
func (b *batch) findPostOrArticle(postID, articleID string) (string, error) {
	if articleID != "" {
		return b.find(key{articleKind, articleID}, "its article")
	}
	return b.find(key{postKind, postID}, "its post")
}

func (b *batch) putStanding(standing *communityv1.StandingRecord) (string, error) {
	id, err := b.findPostOrArticle(standing.GetReplyId(), standing.GetArticleId())
	if err != nil {
		return "", err
	}
	if post, listed := b.posts[id]; listed && post.opensThread() {
		return "", refusal("is about a topic, and only replies and articles are rated")
	}
	var ratings []db.ImportOutdatedRatingParams
	for _, rating := range standing.GetOutdated() {
		raterID, err := b.find(key{authorKind, rating.GetRaterId()}, "its rater")
		if err != nil {
			return "", err
		}
		ratings = append(ratings, db.ImportOutdatedRatingParams{
			AnswerID: id, RaterID: raterID, RatedAt: b.orNow(rating.GetRatedAt()),
			Note: rating.GetNote(), NoteIsPublic: rating.GetNoteIsPublic(),
		})
	}
	b.standings[id] = standing
	b.outdatedRatings = append(b.outdatedRatings, ratings...)
	return id, nil
}

func (b *batch) storeStandings(ctx context.Context) error {
	if len(b.standings) == 0 {
		return nil
	}
	rows := db.ImportStandingsParams{CommunityID: b.communityID}
	never := time.Unix(0, 0)
	for id, standing := range b.standings {
		rows.AnswerIDs = append(rows.AnswerIDs, id)
		rows.HelpfulCounts = append(rows.HelpfulCounts, standing.GetHelpfulCount())
		rows.ConfirmationTimes = append(rows.ConfirmationTimes, *cmp.Or(nullable.Time(standing.GetConfirmedAt()), &never))
	}
	if err := b.tx.ImportStandings(ctx, rows); err != nil {
		return err
	}
	earlier := db.DeleteImportedRatingsParams{CommunityID: b.communityID, Source: b.source, AnswerIDs: rows.AnswerIDs}
	if err := b.tx.DeleteImportedRatings(ctx, earlier); err != nil {
		return err
	}
	if err := b.tx.ImportOutdatedRating(ctx, b.outdatedRatings).Close(); err != nil {
		return fmt.Errorf("add ratings: %w", err)
	}
	return nil
}
