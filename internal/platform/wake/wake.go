// Package wake tells a worker to look for work now, and not at its next turn.
package wake

// Signal is received from by the worker. Any number of sends before that count as one.
type Signal chan struct{}

// New returns a signal that has not been sent.
func New() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}
