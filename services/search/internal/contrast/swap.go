package contrast

import (
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

var pronouns = setOf(analysis.Words("someone somebody something anyone anybody anything everyone everybody everything"))

// swapped reports whether x and y have the same telling words in the same order but for one, as with Windows
// in place of Linux. The first word is let off: it is mostly the verb, for which everyone has their own synonym.
func swapped(x, y Wording) bool {
	inX, inY := x.telling(), y.telling()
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

func (w Wording) telling() []string {
	return slices.DeleteFunc(slices.Collect(analysis.Terms(analysis.Telling(w.words))), func(term string) bool { return pronouns[term] })
}
