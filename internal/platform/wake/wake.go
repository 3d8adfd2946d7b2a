// Package wake tells a worker to look for work now, without waiting for its next poll.
package wake

// Signal is a channel that the worker receives from. Sends that it has not yet received merge into one.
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
