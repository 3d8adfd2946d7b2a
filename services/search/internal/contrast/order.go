package contrast

import (
	"iter"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// relations are the words whose two sides cannot be swapped. "B from A" is "A to B" backwards.
var relations = map[string]struct {
	name      string
	backwards bool
}{
	"to": {name: "to"}, "into": {name: "to"}, "as": {name: "to"}, "from": {name: "to", backwards: true},
	"befor": {name: "before"}, "after": {name: "before", backwards: true},
	"in": {name: "in"}, "on": {name: "in"},
	"over": {name: "over"}, "than": {name: "than"}, "with": {name: "with"},
}

// link says that one term stands in a relation to another.
type link struct{ from, relation, to string }

// reversed reports whether x relates two terms one way round, and y only the other way.
func reversed(x, y Wording) bool {
	inX, inY := x.links(y.terms), y.links(x.terms)
	for forth := range inX {
		if back := (link{forth.to, forth.relation, forth.from}); inY[back] && !inY[forth] && !inX[back] {
			return true
		}
	}
	return false
}

// links pairs the terms on either side of each relation word. It considers only the terms in among.
func (w Wording) links(among set) map[link]bool {
	links := map[link]bool{}
	for i, word := range w.words {
		relation, found := relations[word.Term]
		if !found {
			continue
		}
		left, right := phrase(slices.Backward(w.words[:i]), among), phrase(slices.All(w.words[i+1:]), among)
		if relation.backwards {
			left, right = right, left
		}
		for from := range left {
			for to := range right {
				links[link{from, relation.name, to}] = true
			}
		}
	}
	return links
}

var determiners = setOf(analysis.Words("a an the this that these those my our your his her its their"))

// phrase collects terms up to the first stop word that is not a determiner.
func phrase(words iter.Seq2[int, analysis.Word], among set) set {
	terms := set{}
	for _, word := range words {
		switch {
		case determiners[word.Term]:
		case word.StopWord:
			return terms
		case among[word.Term]:
			terms[word.Term] = true
		}
	}
	return terms
}
