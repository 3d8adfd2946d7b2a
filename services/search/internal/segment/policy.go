package segment

const (
	// A merge at least doubles the segment that a document is in, so each is rewritten few times.
	fewestToMerge, mostToMerge = 4, 32
	// mostRows bounds the time and the memory of a merge, and of a search of one segment.
	mostRows = 1 << 18
	// A segment is rewritten once more than one row in so many is dead.
	rowsPerDead = 16
)

// Run is the neighbouring segments index[From:To].
type Run struct{ From, To int }

// NextMerge chooses what to merge, if anything is worth it.
func (ix Index) NextMerge() (Run, bool) {
	live := make([]int, len(ix))
	for i, part := range ix {
		live[i] = part.liveRows()
	}
	for from := range ix {
		to, rows := from, 0
		for ; to < min(len(ix), from+mostToMerge) && rows+live[to] <= mostRows; to++ {
			rows += live[to]
		}
		if to-from >= fewestToMerge && live[from] <= rows/2 {
			return Run{from, to}, true
		}
	}
	inhabited := ix.inhabited()
	for i, part := range ix {
		if (part.Len()-live[i])*rowsPerDead > part.Len() || part.outlives(inhabited) {
			return Run{i, i + 1}, true
		}
	}
	return Run{}, false
}

func (ix Index) inhabited() map[Place]bool {
	inhabited := map[Place]bool{}
	for _, part := range ix {
		for i, place := range part.Places {
			if part.Live[i].Documents > 0 {
				inhabited[place] = true
			}
		}
	}
	return inhabited
}

// outlives reports whether the part has words from a place that is gone, such as a deleted community.
// Those must not stay, however few they are.
func (p Part) outlives(inhabited map[Place]bool) bool {
	for _, place := range p.Places {
		if !inhabited[place] {
			return true
		}
	}
	return false
}
