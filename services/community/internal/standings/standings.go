// Package standings reads what readers have said of replies and articles.
package standings

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// ByID has the standing of each answer that has one.
type ByID map[string]db.ListStandingsRow

// Load reads the standings of replies or articles that the caller may see.
func Load(ctx context.Context, q *db.Queries, ids ...string) (ByID, error) {
	rows, err := q.ListStandings(ctx, nullable.IfSet(authz.CallerFrom(ctx).PrincipalID()), ids)
	found := make(ByID, len(rows))
	for _, row := range rows {
		found[row.Standing.AnswerID] = row
	}
	return found, err
}

// Show converts a standing. Only an answer's author and moderators may read every note.
func Show(row db.ListStandingsRow, readsEveryNote bool) *communityv1.Standing {
	note := row.Standing.PublicNote
	if readsEveryNote {
		note = row.Standing.LatestNote
	}
	return &communityv1.Standing{
		HelpfulCount: row.Standing.HelpfulCount,
		Outdated:     row.Standing.Outdated,
		OutdatedNote: nullable.String(note),
		ConfirmedAt:  nullable.Timestamp(row.Standing.ConfirmedAt),
		MyRating:     nullable.IfSet(row.MyRating),
	}
}
