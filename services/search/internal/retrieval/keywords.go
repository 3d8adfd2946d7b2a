package retrieval

import (
	"context"
	"time"

	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

// Filter narrows a search. Its zero value admits everything.
type Filter struct {
	// AnyOf and AllOf are kinds that a document must be.
	AnyOf, AllOf segment.Kind
	Section      string
	Since        *time.Time
}

func (f Filter) admits(p part, row int) bool {
	kind := p.Kinds[row]
	return (f.AnyOf == 0 || kind&f.AnyOf != 0) && kind&f.AllOf == f.AllOf &&
		(f.Section == "" || p.Places[p.PlaceOf[row]].Section == f.Section) &&
		(f.Since == nil || p.Created[row] >= f.Since.UnixMicro())
}

// BestMatches returns the best documents that match a query, and counts all that do.
func (v *View) BestMatches(ctx context.Context, query websearch.Query, filter Filter, most int) (hits []Hit, total int, err error) {
	bag := rank.Bag{}
	for _, phrase := range query.Required() {
		bag.Add(phrase, phrase)
	}
	scoring, err := v.newScoring(ctx, bag)
	if err != nil {
		return nil, 0, err
	}
	// A match scores nothing if the scorer has left its terms out.
	found := best{most: most, floor: -1}
	for _, p := range v.parts {
		matches, err := v.match(ctx, p, query)
		if err != nil {
			return nil, 0, err
		}
		if matches.None() {
			continue
		}
		scores, err := scoring.of(ctx, p)
		if err != nil {
			return nil, 0, err
		}
		for match := range matches.EachSet() {
			if row := int(match); filter.admits(p, row) {
				if total++; scores[row] > found.floor {
					found.offer(p.hit(row, scores[row], segment.Solution))
				}
			}
		}
	}
	return found.hits, total, nil
}
