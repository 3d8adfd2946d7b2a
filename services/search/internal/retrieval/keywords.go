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
	// Tags must all be on a document.
	Tags []string
}

// IsZero reports whether the filter admits everything.
func (f Filter) IsZero() bool {
	return f.AnyOf|f.AllOf == 0 && f.Section == "" && f.Since == nil && len(f.Tags) == 0
}

func (f Filter) admits(seg viewSegment, row int) bool {
	kind := seg.Kinds[row]
	return (f.AnyOf == 0 || kind&f.AnyOf != 0) && kind&f.AllOf == f.AllOf &&
		(f.Section == "" || seg.Places[seg.PlaceOf[row]].Section == f.Section) &&
		(f.Since == nil || seg.Created[row] >= f.Since.UnixMicro())
}

// HasMatch reports whether any document matches a query.
func (v *View) HasMatch(ctx context.Context, query websearch.Query, filter Filter) (bool, error) {
	for _, seg := range v.segments {
		matches, err := v.match(ctx, seg, query, filter.Tags)
		if err != nil {
			return false, err
		}
		for row := range matches.EachSet() {
			if filter.admits(seg, int(row)) {
				return true, nil
			}
		}
	}
	return false, nil
}

// TopMatches returns the top k documents that match a query, and the number of all matches.
func (v *View) TopMatches(ctx context.Context, query websearch.Query, filter Filter, k int) (hits []Hit, total int, err error) {
	scoring, err := v.newScoring(ctx, bagOf(query))
	if err != nil {
		return nil, 0, err
	}
	// The threshold is negative because a match scores 0 if the scorer has left its terms out.
	found := topK{k: k, threshold: -1}
	for _, seg := range v.segments {
		matches, err := v.match(ctx, seg, query, filter.Tags)
		if err != nil {
			return nil, 0, err
		}
		if matches.None() {
			continue
		}
		scores, err := scoring.scoreAll(ctx, seg)
		if err != nil {
			return nil, 0, err
		}
		for match := range matches.EachSet() {
			row := int(match)
			if !filter.admits(seg, row) {
				continue
			}
			total++
			if scores[row] > found.threshold {
				score := scores[row] * ShortReplyFactor(seg.Kinds[row], int(seg.BodyLengths[row]))
				found.offer(seg.hit(row, score, segment.Solution))
			}
		}
	}
	return found.hits, total, nil
}

// ShortReplyFactor lowers the score of a short reply, by up to a third. A reply has its thread's title
// and BM25 favours short documents, so a word of thanks would otherwise rank above the solution.
func ShortReplyFactor(kind segment.Kind, words int) float32 {
	const minFactor, fullWords = 2.0 / 3, 60
	if kind&(segment.Reply|segment.Solution) != segment.Reply {
		return 1
	}
	return minFactor + (1-minFactor)*float32(min(words, fullWords))/fullWords
}

// bagOf counts a term once for a keyword, however many of its spellings have it.
func bagOf(query websearch.Query) rank.Bag {
	bag := rank.Bag{}
	for _, keyword := range query.Required() {
		own := rank.Bag{}
		for _, phrase := range keyword.Spellings {
			own.Add(phrase, phrase)
		}
		for term := range own {
			bag[term]++
		}
	}
	return bag
}
