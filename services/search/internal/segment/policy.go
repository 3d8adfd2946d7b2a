package segment

import (
	"slices"
	"time"
)

const (
	// A merge at least doubles the segment that a document is in, so each is rewritten few times.
	minToMerge, maxToMerge = 4, 32
	// maxRows bounds the time and the memory of a merge, and of a search of one segment.
	maxRows = 1 << 18
	// A segment is rewritten once more than 1 in rowsPerDead of its rows are dead.
	rowsPerDead = 16
	// Even one dead row causes a rewrite, since its terms may be deleted text. To bound
	// the cost, the segment must first reach an age that depends on its size.
	maxRowsOfSmall               = 20_000
	minAgeOfSmall, minAgeOfLarge = 20 * time.Second, 30 * time.Minute
)

// Run is the neighbouring segments index[From:To].
type Run struct{ From, To int }

// NextMerge chooses what to merge, if anything is worth it.
func (ix Index) NextMerge(now time.Time) (Run, bool) {
	live := make([]int, len(ix))
	for i, seg := range ix {
		live[i] = seg.liveRows()
	}
	for from := range ix {
		to, rows := from, 0
		for ; to < min(len(ix), from+maxToMerge) && rows+live[to] <= maxRows; to++ {
			rows += live[to]
		}
		if to-from >= minToMerge && live[from] <= rows/2 {
			return Run{from, to}, true
		}
	}
	livePlaces := ix.livePlaces()
	for i, seg := range ix {
		if (seg.Len()-live[i])*rowsPerDead > seg.Len() || seg.hasDeadPlace(livePlaces) || seg.dueForErasure(now) {
			return Run{i, i + 1}, true
		}
	}
	return Run{}, false
}

// HasDeadRows reports whether a merge will eventually be due, even if nothing more is written.
func (ix Index) HasDeadRows() bool {
	return slices.ContainsFunc(ix, func(s LiveSegment) bool { return s.Dead.Any() })
}

func (s LiveSegment) dueForErasure(now time.Time) bool {
	minAge := minAgeOfLarge
	if s.Len() <= maxRowsOfSmall {
		minAge = minAgeOfSmall * time.Duration(s.Len()) / maxRowsOfSmall
	}
	return s.Dead.Any() && now.Sub(time.Unix(s.Written, 0)) >= minAge
}

func (ix Index) livePlaces() map[Place]bool {
	livePlaces := map[Place]bool{}
	for _, seg := range ix {
		for i, place := range seg.Places {
			if seg.Live[i].Documents > 0 {
				livePlaces[place] = true
			}
		}
	}
	return livePlaces
}

// hasDeadPlace reports whether the segment has terms from a place that is gone, such as a deleted community.
// Those must be erased, however few they are.
func (s LiveSegment) hasDeadPlace(livePlaces map[Place]bool) bool {
	return slices.ContainsFunc(s.Places, func(place Place) bool { return !livePlaces[place] })
}

// FirstWithDeadRows returns the first segment that has dead rows, and was written no later than a Unix time.
func (ix Index) FirstWithDeadRows(writtenBy int64) (Run, bool) {
	i := slices.IndexFunc(ix, func(s LiveSegment) bool { return s.Written <= writtenBy && s.Dead.Any() })
	return Run{i, i + 1}, i >= 0
}
