package segment

import (
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"
)

// Index is a snapshot of an index's segments, oldest first. It is immutable, so searches can share it.
type Index []LiveSegment

// LiveSegment is a segment, with a record of which of its documents later segments supersede.
type LiveSegment struct {
	*Segment
	// Dead has the superseded rows.
	Dead *bitset.BitSet
	// Live has the totals of the other rows, for each of Places.
	Live []Totals
}

// NewIndex works out which documents are still current.
func NewIndex(segments []*Segment) Index {
	index := make(Index, len(segments))
	for i, s := range segments {
		index[i] = LiveSegment{Segment: s, Dead: &bitset.BitSet{}, Live: slices.Clone(s.byPlace)}
	}
	nonEmpty := index.nonEmpty()
	for _, s := range segments {
		nonEmpty.markDead(s.Supersedes)
	}
	return index
}

// Without returns the index as it would be if some documents had been deleted.
func (ix Index) Without(numbers []int64) Index {
	if len(numbers) == 0 {
		return ix
	}
	without := ix.nonEmpty()
	for i, seg := range without {
		without[i].Dead = seg.Dead.Clone()
		without[i].Live = slices.Clone(seg.Live)
	}
	without.markDead(numbers)
	return without
}

// markDead requires that no segment is empty.
func (ix Index) markDead(numbers []int64) {
	for _, number := range numbers {
		if seg, row, found := ix.find(number); found && !seg.Dead.Test(uint(row)) {
			seg.Dead.Set(uint(row))
			seg.Live[seg.PlaceOf[row]].count(-1, &seg.Header, row)
		}
	}
}

// Size is about how many bytes of memory the index takes.
func (ix Index) Size() (size int) {
	for _, seg := range ix {
		size += seg.size()
	}
	return size
}

func (ix Index) nonEmpty() Index {
	return slices.DeleteFunc(slices.Clone(ix), func(s LiveSegment) bool { return s.Len() == 0 })
}

// find requires that no segment is empty. It does not find a document that a merge has dropped.
func (ix Index) find(number int64) (seg LiveSegment, row int, found bool) {
	after := sort.Search(len(ix), func(i int) bool { return ix[i].Numbers[0] > number })
	if after == 0 {
		return LiveSegment{}, 0, false
	}
	seg = ix[after-1]
	row, found = slices.BinarySearch(seg.Numbers, number)
	return seg, row, found
}

func (s LiveSegment) liveRows() int { return s.Len() - int(s.Dead.Count()) }
