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

// View is the documents that one caller may see. No others have a part in its results or its scores.
type View struct {
	// Corpus has the frequencies of the terms that have been counted.
	Corpus rank.Corpus

	fetch Fetch
	parts []part
	// wordsChecked counts the look-ups of a word's positions in a row.
	wordsChecked int64
}

type part struct {
	*segment.Segment
	// hidden has the rows that are dead or out of sight. It is nil if there are none.
	hidden *bitset.BitSet
}

// NewView returns a view of nothing.
func NewView(fetch Fetch) *View {
	return &View{fetch: fetch, Corpus: rank.Corpus{Frequency: map[string]int64{}}}
}

// Include adds what an index has from the visible places. It comes before any counting.
func (v *View) Include(index segment.Index, visible func(segment.Place) bool) {
	for _, p := range index {
		var documents int64
		seen := make([]bool, len(p.Places))
		for i, place := range p.Places {
			if seen[i] = visible(place); seen[i] {
				documents += p.Live[i].Documents
				v.Corpus.TitleLength += p.Live[i].TitleLength
				v.Corpus.BodyLength += p.Live[i].BodyLength
			}
		}
		if documents > 0 {
			v.Corpus.Documents += documents
			v.parts = append(v.parts, part{p.Segment, hiddenRows(p, seen)})
		}
	}
}

func hiddenRows(p segment.Part, seen []bool) *bitset.BitSet {
	if slices.Contains(seen, false) {
		hidden := bitset.New(uint(p.Len()))
		for row, place := range p.PlaceOf {
			if !seen[place] {
				hidden.Set(uint(row))
			}
		}
		hidden.InPlaceUnion(p.Dead)
		return hidden
	}
	if p.Dead.None() {
		return nil
	}
	return p.Dead
}

func (p part) hides(row int) bool { return p.hidden != nil && p.hidden.Test(uint(row)) }

// Count has the corpus cover more terms.
func (v *View) Count(ctx context.Context, terms []string) error {
	terms = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(terms))), func(term string) bool {
		_, counted := v.Corpus.Frequency[term]
		return counted
	})
	frequencies := make([]int64, len(terms))
	err := v.lists(ctx, v.parts, terms, func(p part, term int, list segment.List) {
		frequencies[term] += int64(p.shown(list))
	})
	for i, term := range terms {
		v.Corpus.Frequency[term] = frequencies[i]
	}
	return err
}

func (p part) shown(list segment.List) int {
	shown := list.Len
	if p.hidden != nil {
		for range list.Among(p.hidden) {
			shown--
		}
	}
	return shown
}

// lists visits each part's list for each key, in the order of the keys. A list may be empty.
func (v *View) lists(ctx context.Context, parts []part, keys []string, visit func(p part, key int, list segment.List)) error {
	type lookup struct{ key, part, block int }
	for start := 0; start < len(keys); start += keysPerFetch {
		var lookups []lookup
		var ids []segment.BlockID
		for key := start; key < min(len(keys), start+keysPerFetch); key++ {
			for i, p := range parts {
				if id, possible := p.Locate(keys[key]); possible {
					lookups, ids = append(lookups, lookup{key, i, len(ids)}), append(ids, id)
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
			var list segment.List
			if l.block >= 0 {
				list = blocks[l.block].Find(keys[l.key])
			}
			visit(parts[l.part], l.key, list)
		}
	}
	return nil
}
