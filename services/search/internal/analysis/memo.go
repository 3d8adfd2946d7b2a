package analysis

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// The memo spares stemming a word each time that it is met. A word has one slot, which it takes
// from whichever had it last, so the memo needs no lock and never grows past a few megabytes.
var (
	memo     [1 << 16]atomic.Pointer[normalised]
	memoSeed = maphash.MakeSeed()
)

// A longer word is seldom met twice.
const maxMemoBytes = 32

type normalised struct {
	word, term string
	common     bool
}

// recall is [normalise], through the memo.
func recall(word string) (term string, common bool) {
	if len(word) > maxMemoBytes {
		return normalise(word)
	}
	slot := &memo[maphash.String(memoSeed, word)%uint64(len(memo))]
	known := slot.Load()
	if known == nil || known.word != word {
		known = &normalised{word: strings.Clone(word)} // or it would keep its whole text alive
		known.term, known.common = normalise(known.word)
		slot.Store(known)
	}
	return known.term, known.common
}
