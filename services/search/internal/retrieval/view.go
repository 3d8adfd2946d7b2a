// Package retrieval finds and ranks documents in segments. It considers every match.
package retrieval

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// keysPerFetch bounds the blocks that one search holds at a time.
const keysPerFetch = 32

// Fetch returns blocks in the order of their ids.
type Fetch func(ctx context.Context, ids []segment.BlockID) ([]segment.Block, error)

// View is the documents that one caller may see. No other document affects its results or scores.
type View struct {
	// Corpus has the document frequencies of the terms passed to LoadFrequencies.
	Corpus rank.Corpus

	fetch    Fetch
	segments []viewSegment
	// wordsChecked counts the look-ups of a word's positions in a row.
	wordsChecked int64
}

type viewSegment struct {
	*segment.Segment
	// hidden has the rows that are dead or that the caller may not see. It is nil if there are none.
	hidden *bitset.BitSet
}

// NewView returns an empty view.
func NewView(fetch Fetch) *View {
	return &View{fetch: fetch, Corpus: rank.Corpus{Frequency: map[string]int64{}}}
}

// Include adds an index's documents from the visible places. It must be called before LoadFrequencies.
func (v *View) Include(index segment.Index, visible func(segment.Place) bool) {
	for _, seg := range index {
		var documents int64
		seen := make([]bool, len(seg.Places))
		for i, place := range seg.Places {
			seen[i] = visible(place)
			if seen[i] {
				documents += seg.Live[i].Documents
				v.Corpus.TitleLength += seg.Live[i].TitleLength
				v.Corpus.BodyLength += seg.Live[i].BodyLength
			}
		}
		if documents > 0 {
			v.Corpus.Documents += documents
			v.segments = append(v.segments, viewSegment{seg.Segment, hiddenRows(seg, seen)})
		}
	}
}

func hiddenRows(seg segment.LiveSegment, seen []bool) *bitset.BitSet {
	if slices.Contains(seen, false) {
		hidden := bitset.New(uint(seg.Len()))
		for row, place := range seg.PlaceOf {
			if !seen[place] {
				hidden.Set(uint(row))
			}
		}
		hidden.InPlaceUnion(seg.Dead)
		return hidden
	}
	if seg.Dead.None() {
		return nil
	}
	return seg.Dead
}

func (seg viewSegment) hides(row int) bool { return seg.hidden != nil && seg.hidden.Test(uint(row)) }

// LoadFrequencies adds the terms' document frequencies to the corpus.
func (v *View) LoadFrequencies(ctx context.Context, terms []string) error {
	terms = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(terms))), func(term string) bool {
		_, counted := v.Corpus.Frequency[term]
		return counted
	})
	frequencies := make([]int64, len(terms))
	err := v.visitPostings(ctx, v.segments, terms, func(seg viewSegment, term int, list segment.PostingList) {
		frequencies[term] += int64(seg.countVisible(list))
	})
	for i, term := range terms {
		v.Corpus.Frequency[term] = frequencies[i]
	}
	return err
}

func (seg viewSegment) countVisible(list segment.PostingList) int {
	visible := list.Len
	if seg.hidden != nil {
		for range list.Among(seg.hidden) {
			visible--
		}
	}
	return visible
}

// visitPostings visits each segment's posting list for each key, in the order of the keys. A list may be empty.
func (v *View) visitPostings(
	ctx context.Context, segments []viewSegment, keys []string, visit func(seg viewSegment, key int, list segment.PostingList),
) error {
	type lookup struct{ key, segment, block int }
	for start := 0; start < len(keys); start += keysPerFetch {
		var lookups []lookup
		var ids []segment.BlockID
		for key := start; key < min(len(keys), start+keysPerFetch); key++ {
			for i, seg := range segments {
				if id, possible := seg.Locate(keys[key]); possible {
					lookups = append(lookups, lookup{key, i, len(ids)})
					ids = append(ids, id)
				} else {
					lookups = append(lookups, lookup{key, i, -1})
				}
			}
		}
		blocks, err := v.fetch(ctx, ids)
		if err != nil {
			return err
		}
		for _, l := range lookups {
			var list segment.PostingList
			if l.block >= 0 {
				list = blocks[l.block].Find(keys[l.key])
			}
			visit(segments[l.segment], l.key, list)
		}
	}
	return nil
}
