package retrieval

import (
	"context"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// scoring scores a query one segment at a time.
type scoring struct {
	view   *View
	scorer rank.Scorer
	terms  []string
	scores []float32
}

func (v *View) newScoring(ctx context.Context, bag rank.Bag) (*scoring, error) {
	if err := v.LoadFrequencies(ctx, slices.Collect(maps.Keys(bag))); err != nil {
		return nil, err
	}
	s := &scoring{view: v, scorer: rank.NewScorer(v.Corpus, bag)}
	for _, term := range s.scorer.Terms {
		s.terms = append(s.terms, term.Text)
	}
	return s, nil
}

// scoreAll returns the score of each row, hidden or not. The next call overwrites them.
func (s *scoring) scoreAll(ctx context.Context, seg viewSegment) ([]float32, error) {
	return s.scoreTerms(ctx, seg, len(s.terms))
}

// scoreCandidates is [scoring.scoreAll] for when only the top rows matter. In a huge community, the most frequent terms
// of a long question are most of the work. So it picks candidates without those terms, and adds them only to the candidates.
func (s *scoring) scoreCandidates(ctx context.Context, seg viewSegment) ([]float32, error) {
	firstPass := s.scorer.FirstPassTerms
	scores, err := s.scoreTerms(ctx, seg, firstPass)
	if err != nil || firstPass == len(s.terms) {
		return scores, err
	}
	rows := seg.candidates(scores)
	rest := s.terms[firstPass:]
	return scores, s.view.visitPostings(ctx, []viewSegment{seg}, rest, func(seg viewSegment, term int, list segment.PostingList) {
		weight := s.scorer.Terms[firstPass+term].Weight
		scale := s.scorer.Scale
		for row, counts := range list.Among(rows) {
			inTitle, title := float32(counts.Title()), float32(seg.TitleLengths[row])
			whole := scale.BM25F(inTitle, float32(counts.Body()), title, float32(seg.BodyLengths[row]))
			scores[row] += weight * (whole + scale.TitleBM25(inTitle, title))
		}
	})
}

// candidates returns every visible row that was in the running top 100 when it was scanned.
func (seg viewSegment) candidates(scores []float32) *bitset.BitSet {
	const minCandidates = 100
	rows := bitset.New(uint(len(scores)))
	ascending := make([]float32, minCandidates)
	for row, score := range scores {
		if score > ascending[0] && !seg.hides(row) {
			at, _ := slices.BinarySearch(ascending, score)
			copy(ascending, ascending[1:at])
			ascending[at-1] = score
			rows.Set(uint(row))
		}
	}
	return rows
}

func (s *scoring) scoreTerms(ctx context.Context, seg viewSegment, terms int) ([]float32, error) {
	s.scores = slices.Grow(s.scores[:0], seg.Len())[:seg.Len()]
	clear(s.scores)
	return s.scores, s.view.visitPostings(ctx, []viewSegment{seg}, s.terms[:terms], s.add)
}

func (s *scoring) add(seg viewSegment, term int, list segment.PostingList) {
	scores, titles, bodies := s.scores, seg.TitleLengths, seg.BodyLengths
	weight := s.scorer.Terms[term].Weight
	scale := s.scorer.Scale
	for row, counts := range list.Counts() {
		inTitle, title := float32(counts.Title()), float32(titles[row])
		fit := scale.BM25F(inTitle, float32(counts.Body()), title, float32(bodies[row]))
		if inTitle > 0 {
			fit += scale.TitleBM25(inTitle, title)
		}
		scores[row] += weight * fit
	}
}
