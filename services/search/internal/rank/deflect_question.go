package rank

import (
	"slices"
	"sync"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/contrast"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/spelling"
)

// Question is what a member or a title asks.
type Question struct {
	// Gist has the distinct terms that carry the meaning, sorted.
	Gist []string

	text    string
	telling []analysis.Word
	// wording is read late, because few verdicts get as far as comparing it.
	wording func() contrast.Wording
}

// NewQuestion reads a question or a title.
func NewQuestion(text string) Question {
	text = framing.Strip(text)
	telling := analysis.Telling(analysis.Words(text))
	return Question{
		Gist:    slices.Compact(slices.Sorted(analysis.Terms(telling))),
		text:    text,
		telling: telling,
		wording: sync.OnceValue(func() contrast.Wording { return contrast.NewWording(text) }),
	}
}

func (q Question) has(term string) bool {
	_, found := slices.BinarySearch(q.Gist, term)
	return found
}

func (q Question) differsFrom(other Question) bool {
	return contrast.Differ(q.wording(), other.wording())
}

// spelledAs mends the first word that no document has, and that is a slip for one in the title.
func (q Question) spelledAs(title Question, corpus Corpus) Question {
	for _, typed := range q.telling {
		for _, meant := range title.telling {
			if corpus.Frequency[typed.Term] == 0 && spelling.IsSlip(typed.Term, meant.Term) {
				return NewQuestion(q.text[:typed.Start] + title.text[meant.Start:meant.End] + q.text[typed.End:])
			}
		}
	}
	return q
}
