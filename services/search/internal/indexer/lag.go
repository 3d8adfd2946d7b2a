package indexer

import (
	"sync"
	"time"
)

// lag is how long the oldest change has waited to be indexed, as far as sweeps can tell.
type lag struct {
	mu sync.Mutex
	// behind has the communities whose index lacks a version that a sweep has seen.
	behind map[string]sighting
	// blindSince is set while sweeps fail, when any change may be waiting.
	blindSince time.Time
}

type sighting struct {
	version int64
	at      time.Time
}

// progress is a community's newest version, and the newest that is wholly indexed.
type progress struct{ content, indexed int64 }

// swept takes the communities that a sweep found behind.
func (l *lag) swept(now time.Time, found map[string]progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	behind := make(map[string]sighting, len(found))
	for id, p := range found {
		if earlier := l.behind[id]; earlier.version > p.indexed {
			behind[id] = earlier
		} else {
			behind[id] = sighting{p.content, now}
		}
	}
	l.behind, l.blindSince = behind, time.Time{}
}

func (l *lag) failed(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.blindSince.IsZero() {
		l.blindSince = now
	}
}

func (l *lag) at(now time.Time) (longest time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.blindSince.IsZero() {
		longest = now.Sub(l.blindSince)
	}
	for _, s := range l.behind {
		longest = max(longest, now.Sub(s.at))
	}
	return longest
}
