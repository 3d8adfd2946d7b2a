package events

import (
	"sync"

	"github.com/hamlet/hamlet/internal/platform/wake"
)

// Waiters wakes the calls that wait for a change to the object with a given id. The zero value is ready to use.
type Waiters struct {
	mutex sync.Mutex
	byID  map[string]map[wake.Signal]bool
}

// Wait returns a channel that is signalled after each [Waiters.Wake] of the id, until done
// is called. Call it before reading the object, so that no change is missed.
func (w *Waiters) Wait(id string) (woken <-chan struct{}, done func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byID == nil {
		w.byID = map[string]map[wake.Signal]bool{}
	}
	if w.byID[id] == nil {
		w.byID[id] = map[wake.Signal]bool{}
	}
	signal := wake.New()
	w.byID[id][signal] = true
	return signal, func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.byID[id], signal)
		if len(w.byID[id]) == 0 {
			delete(w.byID, id)
		}
	}
}

// Wake signals all who wait on the id.
func (w *Waiters) Wake(id string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for signal := range w.byID[id] {
		signal.Send()
	}
}
