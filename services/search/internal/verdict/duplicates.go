package verdict

import (
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/contrast"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

// areDuplicates reports whether two threads ask the same thing in nearly the same words.
func (q Question) areDuplicates(x, y Thread) bool {
	const minOverlap = 0.8
	return q.overlap(x.Title, y.Title) >= minOverlap && !differ(x.Title, y.Title)
}

// disagree reports whether two solutions differ at all, since one word or number may be the whole answer.
func disagree(x, y Thread) bool {
	return !x.Solved.IsZero() && !y.Solved.IsZero() && !analysis.SameTerms(x.answer().Words, y.answer().Words)
}

// overlap is the smaller of the two texts' coverage of each other.
func (q Question) overlap(x, y Text) float64 {
	inX, inY := x.keywords(), y.keywords()
	return min(q.coverage(inX, presentIn(inX, y)), q.coverage(inY, presentIn(inY, x)))
}

func differ(x, y Text) bool {
	return contrast.Differ(contrast.NewWording(x.Source), contrast.NewWording(y.Source))
}

// FirstToShow returns the index of the thread to show first: the most recently solved among the top thread and its duplicates.
func (q Question) FirstToShow(threads []Thread) (first int) {
	for i, thread := range threads {
		current := threads[first]
		newer := thread.Solved.After(current.Solved) && (!current.Authoritative || !current.Solved.IsZero())
		if newer && q.areDuplicates(threads[0], thread) {
			first = i
		}
	}
	return first
}

// Resembles reports whether a title seems to ask what the question does. It weighs all words alike, since the title need not be indexed.
func (q Question) Resembles(title string) bool {
	const minOverlap = 0.6
	q.Corpus = rank.Corpus{}
	other := analyse(q.language, framing.Strip(title))
	return q.overlap(q.Ask, other) >= minOverlap && !differ(q.Ask, other)
}
