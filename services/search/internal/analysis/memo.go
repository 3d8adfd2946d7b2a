package analysis

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// The memo caches the analysis of words, so that they are not stemmed again. It is direct-mapped: a word
// replaces whichever was in its slot. So it needs no lock and never grows past about ten megabytes.
var (
	memo     [1 << 16]atomic.Pointer[normalised]
	memoSeed = maphash.MakeSeed()
)

// Longer words rarely repeat, so they are not cached.
const maxMemoBytes = 48

// normalised is the analysis of one word. It is immutable.
type normalised struct {
	grammar         *grammar
	word            string
	term, plainTerm string
	stopWord        bool
	subwords        [][]Word
}

// lookUp is analyseWord, cached in the memo.
func (g *grammar) lookUp(word string) *normalised {
	if len(word) > maxMemoBytes {
		return g.analyseWord(word)
	}
	slot := &memo[maphash.String(memoSeed, word)%uint64(len(memo))]
	known := slot.Load()
	if known == nil || known.word != word || known.grammar != g {
		known = g.analyseWord(strings.Clone(word)) // The clone keeps the memo from pinning the whole text.
		slot.Store(known)
	}
	return known
}

func (g *grammar) analyseWord(word string) *normalised {
	known := &normalised{grammar: g, word: word}
	known.term, known.plainTerm, known.stopWord = g.normalise(word)
	if len(word) <= maxTermBytes {
		known.subwords = g.subwords(word)
	}
	return known
}
