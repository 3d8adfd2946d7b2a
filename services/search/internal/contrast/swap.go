package contrast

import (
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

var pronouns = setOf(analysis.Words("someone somebody something anyone anybody anything everyone everybody everything"))

// swapped reports whether x and y differ in exactly one content word, such as Windows in place of Linux.
// The first word does not count: it is usually the verb, for which people use many synonyms.
func swapped(x, y Wording) bool {
	inX, inY := x.contentTerms(), y.contentTerms()
	if len(inX) != len(inY) {
		return false
	}
	var changed []int
	for i := range inX {
		if inX[i] != inY[i] {
			changed = append(changed, i)
		}
	}
	return len(changed) == 1 && changed[0] > 0
}

func (w Wording) contentTerms() []string {
	terms := slices.Collect(analysis.Terms(analysis.ContentWords(w.words)))
	return slices.DeleteFunc(terms, func(term string) bool { return pronouns[term] })
}
