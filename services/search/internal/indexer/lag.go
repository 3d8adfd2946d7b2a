package indexer

import (
	"sync"
	"time"
)

// lag is how long the oldest change has waited to be indexed, as far as sweeps can tell.
type lag struct {
	mu sync.Mutex
	// behind has the communities whose index lacks a version that a sweep has seen.
	behind map[string]observation
	// failingSince is set while sweeps fail, since any change may then be waiting.
	failingSince time.Time
}

type observation struct {
	version int64
	at      time.Time
}

// progress is a community's newest version, and the newest that is wholly indexed.
type progress struct{ content, indexed int64 }

// recordSweep records the communities that a sweep found behind.
func (l *lag) recordSweep(now time.Time, found map[string]progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	behind := make(map[string]observation, len(found))
	for id, p := range found {
		if earlier := l.behind[id]; earlier.version > p.indexed {
			behind[id] = earlier
		} else {
			behind[id] = observation{p.content, now}
		}
	}
	l.behind = behind
	l.failingSince = time.Time{}
}

func (l *lag) recordFailure(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failingSince.IsZero() {
		l.failingSince = now
	}
}

func (l *lag) at(now time.Time) (longest time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.failingSince.IsZero() {
		longest = now.Sub(l.failingSince)
	}
	for _, s := range l.behind {
		longest = max(longest, now.Sub(s.at))
	}
	return longest
}
