package httpserve

import (
	"net"
	"net/http"
	"sync"

	"github.com/hamlet/hamlet/internal/auth/origin"
)

// maxConnections is more than the memory budget has requests, so that only a flood has one closed in the middle of a request.
const maxConnections = 4096

// connections bounds a server's connections, by closing one of the machine that has the most.
// Refusing new ones instead would let one machine shut everyone out.
type connections struct {
	mutex     sync.Mutex
	open      map[net.Conn]*connection
	byMachine map[string]int
	changes   int
}

type connection struct {
	net.Conn
	machine string
	isIdle  bool
	// changed orders the connections by when they last began or ended a request.
	changed int
}

func newConnections() *connections {
	return &connections{open: map[net.Conn]*connection{}, byMachine: map[string]int{}}
}

// track is an [http.Server.ConnState].
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch state {
	case http.StateNew:
		if len(c.open) == maxConnections {
			c.closeOne()
		}
		c.add(conn)
	case http.StateHijacked, http.StateClosed:
		c.forget(conn)
	case http.StateActive, http.StateIdle:
	}
	if tracked := c.open[conn]; tracked != nil {
		c.changes++
		tracked.isIdle, tracked.changed = state != http.StateActive, c.changes
	}
}

func (c *connections) add(conn net.Conn) {
	host, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	machine := origin.Origin{ClientAddress: host}.ClientKey()
	c.byMachine[machine]++
	c.open[conn] = &connection{Conn: conn, machine: machine}
}

func (c *connections) forget(conn net.Conn) {
	if tracked := c.open[conn]; tracked != nil {
		delete(c.open, conn)
		if c.byMachine[tracked.machine]--; c.byMachine[tracked.machine] == 0 {
			delete(c.byMachine, tracked.machine)
		}
	}
}

func (c *connections) closeOne() {
	var first *connection
	for _, next := range c.open {
		if first == nil || c.closesBefore(next, first) {
			first = next
		}
	}
	c.forget(first.Conn)
	_ = first.Close()
}

func (c *connections) closesBefore(a, b *connection) bool {
	switch {
	case a.machine != b.machine && c.byMachine[a.machine] != c.byMachine[b.machine]:
		return c.byMachine[a.machine] > c.byMachine[b.machine]
	case a.isIdle != b.isIdle:
		return a.isIdle
	default:
		return a.changed < b.changed
	}
}
