package retrieval

import (
	"context"
	"maps"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// scoring scores one part at a time for a query.
type scoring struct {
	view   *View
	scorer rank.Scorer
	terms  []string
	scores []float32
}

func (v *View) newScoring(ctx context.Context, bag rank.Bag) (*scoring, error) {
	if err := v.Count(ctx, slices.Collect(maps.Keys(bag))); err != nil {
		return nil, err
	}
	s := &scoring{view: v, scorer: rank.NewScorer(v.Corpus, bag)}
	for _, term := range s.scorer.Terms {
		s.terms = append(s.terms, term.Text)
	}
	return s, nil
}

// of returns the score of each row, hidden or not. The next call overwrites them.
func (s *scoring) of(ctx context.Context, p part) ([]float32, error) {
	s.scores = slices.Grow(s.scores[:0], p.Len())[:p.Len()]
	clear(s.scores)
	return s.scores, s.view.lists(ctx, []part{p}, s.terms, s.add)
}

func (s *scoring) add(p part, term int, list segment.List) {
	scores, titles, bodies := s.scores, p.TitleLengths, p.BodyLengths
	weight, scale := s.scorer.Terms[term].Weight, s.scorer.Scale
	for row, counts := range list.Counts() {
		inTitle, title := float32(counts.Title()), float32(titles[row])
		fit := scale.Whole(inTitle, float32(counts.Body()), title, float32(bodies[row]))
		if inTitle > 0 {
			fit += scale.Title(inTitle, title)
		}
		scores[row] += weight * fit
	}
}
