package retrieval

import (
	"context"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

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
	return s.byFirst(ctx, p, len(s.terms))
}

// ofContenders is [scoring.of] for when only the best rows matter. The commonest terms of a
// long question in a huge community are most of the work, so they are added only to rows that lead without them.
func (s *scoring) ofContenders(ctx context.Context, p part) ([]float32, error) {
	leading := s.scorer.Leading
	scores, err := s.byFirst(ctx, p, leading)
	if err != nil || leading == len(s.terms) {
		return scores, err
	}
	rows := p.contenders(scores)
	return scores, s.view.lists(ctx, []part{p}, s.terms[leading:], func(p part, term int, list segment.List) {
		weight, scale := s.scorer.Terms[leading+term].Weight, s.scorer.Scale
		for row, counts := range list.Among(rows) {
			inTitle, title := float32(counts.Title()), float32(p.TitleLengths[row])
			scores[row] += weight * (scale.Whole(inTitle, float32(counts.Body()), title, float32(p.BodyLengths[row])) + scale.Title(inTitle, title))
		}
	})
}

// contenders has the best rows, and those that were among the best until later ones passed them.
func (p part) contenders(scores []float32) *bitset.BitSet {
	const fewest = 100
	rows, ascending := bitset.New(uint(len(scores))), make([]float32, fewest)
	for row, score := range scores {
		if score > ascending[0] && !p.hides(row) {
			at, _ := slices.BinarySearch(ascending, score)
			copy(ascending, ascending[1:at])
			ascending[at-1] = score
			rows.Set(uint(row))
		}
	}
	return rows
}

func (s *scoring) byFirst(ctx context.Context, p part, terms int) ([]float32, error) {
	s.scores = slices.Grow(s.scores[:0], p.Len())[:p.Len()]
	clear(s.scores)
	return s.scores, s.view.lists(ctx, []part{p}, s.terms[:terms], s.add)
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
