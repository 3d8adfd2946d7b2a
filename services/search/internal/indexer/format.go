package indexer

import (
	"cmp"
	"context"

	"github.com/hamlet/hamlet/services/search/internal/db"
)

// isOutdated reports whether an index was built in an earlier format, or in a language other than its community's.
// A community service of an earlier release names no language.
func isOutdated(index db.Index, language string) bool {
	return index.Format < db.Format || index.Language != cmp.Or(language, index.Language)
}

// replaceOutdated starts to replace an outdated index, and returns its new state. A live index
// keeps indexing changes in its old language, and serves searches until its replacement has caught up.
func replaceOutdated(ctx context.Context, queries *db.Queries, index db.Index, language string) (db.Index, error) {
	language = cmp.Or(language, index.Language)
	switch {
	case index.Version == 0 && index.DocumentID == "":
		return queries.SetAnalysis(ctx, db.SetAnalysisParams{ID: index.ID, Format: db.Format, Language: language})
	case index.State == db.Live:
		return index, queries.StartRebuild(ctx, index.CommunityID, index.CommunitySlug)
	case index.Language != language:
		// The language changed again during the rebuild. The live index starts another if it needs one.
		index.State = db.Retired
		return index, queries.RetireIndex(ctx, index.ID)
	default:
		return index, nil
	}
}
