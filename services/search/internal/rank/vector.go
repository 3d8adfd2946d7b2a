package rank

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Vector is all that ranking needs of a document, packed small because a search reads thousands.
type Vector struct {
	// TitleLength and BodyLength count the words that are not common.
	TitleLength, BodyLength int32
	// Frequencies has, in order of hash, each term's hash and its counts in the title and in the body.
	Frequencies []byte
}

const (
	hashSize  = 4
	entrySize = hashSize + 2
)

// NewVector counts a document's terms.
func NewVector(title, body []analysis.Word) Vector {
	counts := make(map[uint32][2]byte, len(title)+len(body)/2)
	for field, words := range [][]analysis.Word{title, body} {
		for _, term := range slices.AppendSeq(slices.Collect(analysis.Terms(words)), analysis.Pairs(words, analysis.Hyphenated)) {
			key := hash(term)
			if count := counts[key]; count[field] < math.MaxUint8 {
				count[field]++
				counts[key] = count
			}
		}
	}
	packed := make([]byte, 0, len(counts)*entrySize)
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		packed = append(binary.BigEndian.AppendUint32(packed, key), counts[key][0], counts[key][1])
	}
	return Vector{TitleLength: length(title), BodyLength: length(body), Frequencies: packed}
}

// Has reports whether the term is in the title or the body.
func (v Vector) Has(term string) bool {
	title, body := v.counts(hash(term))
	return title > 0 || body > 0
}

func (v Vector) counts(key uint32) (title, body byte) {
	keyAt := func(i int) uint32 { return binary.BigEndian.Uint32(v.Frequencies[i*entrySize:]) }
	entries := len(v.Frequencies) / entrySize
	i := sort.Search(entries, func(i int) bool { return keyAt(i) >= key })
	if i == entries || keyAt(i) != key {
		return 0, 0
	}
	counts := v.Frequencies[i*entrySize+hashSize:]
	return counts[0], counts[1]
}

func length(words []analysis.Word) (n int32) {
	for _, word := range words {
		if !word.Common {
			n++
		}
	}
	return n
}

// hash may collide. That can nudge a score, and never decides what matches.
func hash(term string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(term))
	return h.Sum32()
}
