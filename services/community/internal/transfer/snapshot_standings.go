package transfer

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// standings writes helpful ratings as a count, since a restored community has none of their raters.
func (s *snapshot) standings(ctx context.Context) error {
	standing := &communityv1.StandingRecord{}
	record := &communityv1.Record{Kind: &communityv1.Record_Standing{Standing: standing}}
	var confirmedAt *time.Time
	var outdated []struct {
		RaterID      string    `json:"rater_id"`
		Note         string    `json:"note"`
		NoteIsPublic bool      `json:"note_is_public"`
		RatedAt      time.Time `json:"rated_at"`
	}
	return s.each(ctx, `
		SELECT s.answer_id, coalesce(p.id::text, ''), coalesce(a.id::text, ''), s.helpful_count, s.confirmed_at, (
			SELECT json_agg(latest) FROM (
				SELECT * FROM ratings r WHERE r.answer_id = s.answer_id AND r.rating = 'outdated'
				ORDER BY r.rated_at DESC LIMIT 100) AS latest)
		FROM standings s LEFT JOIN posts p ON p.id = s.answer_id LEFT JOIN articles a ON a.id = s.answer_id
		WHERE s.community_id = $1 ORDER BY coalesce(p.created_at, a.created_at), s.answer_id`,
		[]any{&record.Id, &standing.ReplyId, &standing.ArticleId, &standing.HelpfulCount, &confirmedAt, &outdated},
		func() error {
			standing.ConfirmedAt = nullable.Timestamp(confirmedAt)
			standing.Outdated = nil
			for _, r := range outdated {
				standing.Outdated = append(standing.Outdated, &communityv1.OutdatedRating{
					RaterId: r.RaterID, Note: r.Note, NoteIsPublic: r.NoteIsPublic, RatedAt: timestamppb.New(r.RatedAt),
				})
			}
			return s.emit(record)
		})
}
