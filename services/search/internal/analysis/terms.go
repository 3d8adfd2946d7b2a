package analysis

import (
	"iter"
	"slices"
)

// Terms yields the term of each word.
func Terms(words []Word) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, word := range words {
			if !yield(word.Term) {
				return
			}
		}
	}
}

// Pairs yields a bigram term for each two adjacent words that have at least the given bond.
// Bigrams distinguish max_connections from its two words, and 上海 from its two characters.
func Pairs(words []Word, minBond Bond) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 1; i < len(words); i++ {
			if words[i].Bond >= minBond && !yield(words[i-1].Term+"_"+words[i].Term) {
				return
			}
		}
	}
}

// ContentWords removes the stop words, unless that would leave nothing.
func ContentWords(words []Word) []Word {
	if AllStopWords(words) {
		return words
	}
	return slices.DeleteFunc(slices.Clone(words), func(word Word) bool { return word.StopWord })
}

// AllStopWords reports whether every word is a stop word.
func AllStopWords(words []Word) bool {
	return !slices.ContainsFunc(words, func(word Word) bool { return !word.StopWord })
}

// SameTerms reports whether two phrases have the same terms in the same order.
func SameTerms(x, y []Word) bool {
	return slices.EqualFunc(x, y, func(x, y Word) bool { return x.Term == y.Term })
}
