// Package segment is the format of the inverted index. An index is a sequence of immutable segments, each of
// which covers some documents. A change adds a segment, and merging keeps their number low.
//
// A segment has a header, with what ranking and filtering need to know about each document,
// and blocks, which hold the posting lists.
package segment

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/google/uuid"
)

// Kind is a set of flags that describe a document.
type Kind uint8

// A document has exactly one of the first three flags, and any of the others.
const (
	Topic Kind = 1 << iota
	Reply
	Article
	InSolvedThread
	Solution
)

// KindOf reads a source type as the API spells it.
func KindOf(sourceType string) Kind {
	switch sourceType {
	case "kb":
		return Article
	case "post":
		return Reply
	default:
		return Topic
	}
}

// Place is where a document is from, which decides who may see it.
type Place struct {
	Index   int32
	Section string
}

// Header stores its documents' attributes by column, since a search reads few attributes of many documents.
// A document's row is its position in each column.
type Header struct {
	// Numbers identify the documents. They ascend, within a segment and from one to the next.
	Numbers []int64
	// Created is in Unix microseconds.
	Created []int64
	// Threads are hashes of the threads' ids. They need only tell a few results apart.
	Threads []uint32
	Kinds   []Kind
	// TitleLengths and BodyLengths count words, without stop words.
	TitleLengths, BodyLengths []uint16
	// PlaceOf points into Places.
	PlaceOf []uint32
	Places  []Place

	// Supersedes has the numbers of the documents in earlier segments that have since changed or gone.
	Supersedes []int64
	// FirstKeys has the first key of each block.
	FirstKeys []string
	// Written is when the segment was stored, in Unix seconds.
	Written int64
}

// Len counts the rows.
func (h *Header) Len() int { return len(h.Kinds) }

// Empty reports whether storing the segment would change nothing.
func (h *Header) Empty() bool { return h.Len() == 0 && len(h.Supersedes) == 0 }

// Encode is the inverse of [Decode].
func (h *Header) Encode() ([]byte, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(h); err != nil {
		return nil, fmt.Errorf("encode segment header: %w", err)
	}
	return encoded.Bytes(), nil
}

// placeTable fills a header's Places.
type placeTable map[Place]uint32

func (t placeTable) appendTo(h *Header, place Place) {
	at, known := t[place]
	if !known {
		at = uint32(len(h.Places))
		t[place] = at
		h.Places = append(h.Places, place)
	}
	h.PlaceOf = append(h.PlaceOf, at)
}

// Totals are sums over documents.
type Totals struct {
	Documents, TitleLength, BodyLength int64
}

func (t *Totals) count(sign int64, h *Header, row int) {
	t.Documents += sign
	t.TitleLength += sign * int64(h.TitleLengths[row])
	t.BodyLength += sign * int64(h.BodyLengths[row])
}

// Segment is a stored segment, without its blocks.
type Segment struct {
	ID uuid.UUID
	Header

	byPlace []Totals
}

// Decode reads a stored header.
func Decode(id uuid.UUID, header []byte) (*Segment, error) {
	s := &Segment{ID: id}
	if err := gob.NewDecoder(bytes.NewReader(header)).Decode(&s.Header); err != nil {
		return nil, fmt.Errorf("decode header of segment %s: %w", id, err)
	}
	s.byPlace = make([]Totals, len(s.Places))
	for row, place := range s.PlaceOf {
		s.byPlace[place].count(+1, &s.Header, row)
	}
	return s, nil
}

// BlockID identifies a block.
type BlockID struct {
	Segment uuid.UUID
	Ordinal int32
}

// Locate returns the only block that may have a key.
func (s *Segment) Locate(key string) (BlockID, bool) {
	ordinal, first := slices.BinarySearch(s.FirstKeys, key)
	if !first {
		ordinal--
	}
	return BlockID{s.ID, int32(ordinal)}, ordinal >= 0
}

// size is about how many bytes of memory the segment takes.
func (s *Segment) size() int {
	const perRow, perPlace, perNumber, perKey, fixed = 29, 96, 8, 32, 512
	return perRow*s.Len() + perPlace*len(s.Places) + perNumber*len(s.Supersedes) + perKey*len(s.FirstKeys) + fixed
}
