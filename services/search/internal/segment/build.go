package segment

import (
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Document is what is indexed of a post or an article.
type Document struct {
	ThreadID    string
	Created     time.Time
	Kind        Kind
	Place       Place
	Tags        []string
	Title, Body analysis.Text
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
	text              string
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
		b.terms = map[string]*term{}
		b.places = placeTable{}
	}
	b.read(d.Title, inTitle, 0)
	next := len(d.Title.Words) + 1 // The gap keeps a phrase from running on from the title.
	b.read(d.Body, inBody, next)
	next += len(d.Body.Words) + 1
	// Subwords are positioned after the text, so that no phrase runs into or out of a compound word.
	// They always count as body text, so that a title with Java ranks above one with JavaScript.
	for _, phrase := range slices.Concat(d.Title.Subwords, d.Body.Subwords) {
		if len(phrase) == 1 {
			b.count(phrase[0].Term, inBody) // It is in no phrase, so it needs no position.
			continue
		}
		b.read(analysis.Text{Words: phrase}, inBody, next)
		next += len(phrase) + 1
	}
	for _, tag := range d.Tags {
		b.count(TagKey(tag), inBody)
	}
	for _, t := range b.inRow {
		t.counts.addCounts(b.Len(), countsOf(t.occurrences[inTitle], t.occurrences[inBody]))
		if len(t.gaps) > 0 {
			t.positions.addPositions(b.Len(), t.gaps)
		}
		t.occurrences = [2]int{}
		t.gaps = t.gaps[:0]
		t.lastPosition = 0
	}
	b.inRow = b.inRow[:0]

	h := &b.header
	h.Created = append(h.Created, d.Created.UnixMicro())
	h.Threads = append(h.Threads, crc32.ChecksumIEEE([]byte(d.ThreadID)))
	h.Kinds = append(h.Kinds, d.Kind)
	h.TitleLengths = append(h.TitleLengths, length(d.Title.Words))
	h.BodyLengths = append(h.BodyLengths, length(d.Body.Words))
	b.places.appendTo(h, d.Place)
}

func (b *Builder) read(text analysis.Text, field, start int) {
	aliases := text.Aliases
	for i, word := range text.Words {
		b.count(word.Term, field).addPosition(start + i)
		for ; len(aliases) > 0 && aliases[0].First == i; aliases = aliases[1:] {
			// An alias gets the positions of both its first and its last word, so that a phrase can start or end with it.
			t := b.count(aliases[0].Term, field)
			t.addPosition(start + i)
			t.addPosition(start + aliases[0].Last)
		}
	}
	for pair := range analysis.Pairs(text.Words, analysis.Hyphenated) {
		b.count(pair, field)
	}
	for pair := range text.AliasPairs() {
		b.count(pair, field)
	}
}

// addPosition ignores a position that is not after the last one.
func (t *term) addPosition(position int) {
	if len(t.gaps) == 0 || position > t.lastPosition {
		t.gaps = appendUvarint(t.gaps, position-t.lastPosition)
		t.lastPosition = position
	}
}

func (b *Builder) count(text string, field int) *term {
	t := b.terms[text]
	if t == nil {
		t = &term{text: text}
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
		if !word.StopWord && n < math.MaxUint16 {
			n++
		}
	}
	return n
}

// Finish returns the segment. Its header lacks Numbers and Supersedes, which are known only when it is stored.
func (b *Builder) Finish() (Header, []Block) {
	terms := slices.SortedFunc(maps.Values(b.terms), func(x, y *term) int { return strings.Compare(x.text, y.text) })
	// Position keys share a prefix, which sorts after the ASCII terms and before all others.
	ascii := sort.Search(len(terms), func(i int) bool { return terms[i].text > PositionsKey("") })
	var p packer
	for _, t := range terms[:ascii] {
		p.add(t.text, t.counts.PostingList)
	}
	for _, t := range terms {
		if t.positions.Len > 0 {
			p.add(PositionsKey(t.text), t.positions.PostingList)
		}
	}
	for _, t := range terms[ascii:] {
		p.add(t.text, t.counts.PostingList)
	}
	b.header.FirstKeys = p.firstKeys
	return b.header, p.blocks
}
