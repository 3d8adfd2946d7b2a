package segment

import (
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Document is a post or an article, as far as finding it goes.
type Document struct {
	ThreadID    string
	Created     time.Time
	Kind        Kind
	Place       Place
	Title, Body []analysis.Word
}

// Builder makes a segment in memory. Its zero value is ready for use.
type Builder struct {
	header Header
	places placeTable
	terms  map[string]*term
	// inRow has the terms of the document that is being added.
	inRow []*term
}

type term struct {
	counts, positions listWriter

	// The rest is about the document that is being added.
	occurrences  [2]int
	gaps         Positions
	lastPosition int
}

const inTitle, inBody = 0, 1

// Len counts the documents so far.
func (b *Builder) Len() int { return b.header.Len() }

// Add gives a document the next row.
func (b *Builder) Add(d Document) {
	if b.terms == nil {
		b.terms, b.places = map[string]*term{}, placeTable{}
	}
	b.read(d.Title, inTitle, 0)
	b.read(d.Body, inBody, len(d.Title)+1) // The gap keeps a phrase from running on from the title.
	for _, t := range b.inRow {
		t.counts.addCounts(b.Len(), countsOf(t.occurrences[inTitle], t.occurrences[inBody]))
		if len(t.gaps) > 0 {
			t.positions.addPositions(b.Len(), t.gaps)
		}
		t.occurrences, t.gaps, t.lastPosition = [2]int{}, t.gaps[:0], 0
	}
	b.inRow = b.inRow[:0]

	h := &b.header
	h.Created = append(h.Created, d.Created.UnixMicro())
	h.Threads = append(h.Threads, crc32.ChecksumIEEE([]byte(d.ThreadID)))
	h.Kinds = append(h.Kinds, d.Kind)
	h.TitleLengths = append(h.TitleLengths, length(d.Title))
	h.BodyLengths = append(h.BodyLengths, length(d.Body))
	b.places.appendTo(h, d.Place)
}

func (b *Builder) read(words []analysis.Word, field, start int) {
	for i, word := range words {
		t := b.count(word.Term, field)
		t.gaps, t.lastPosition = appendNumber(t.gaps, start+i-t.lastPosition), start+i
	}
	for pair := range analysis.Pairs(words, analysis.Hyphenated) {
		b.count(pair, field)
	}
}

func (b *Builder) count(text string, field int) *term {
	t := b.terms[text]
	if t == nil {
		t = &term{}
		b.terms[text] = t
	}
	if t.occurrences == [2]int{} {
		b.inRow = append(b.inRow, t)
	}
	t.occurrences[field]++
	return t
}

func length(words []analysis.Word) (n uint16) {
	for _, word := range words {
		if !word.Common && n < math.MaxUint16 {
			n++
		}
	}
	return n
}

// Finish returns the segment. Its header lacks Numbers and Supersedes, which are known only when it is stored.
func (b *Builder) Finish() (Header, []Block) {
	lists := make(map[string]List, 2*len(b.terms))
	for text, t := range b.terms {
		lists[text], lists[PositionsKey(text)] = t.counts.List, t.positions.List
	}
	var p packer
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		p.add(key, lists[key])
	}
	b.header.FirstKeys = p.firstKeys
	return b.header, p.blocks
}
