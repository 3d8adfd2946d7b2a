package httpserve

import (
	"container/list"
	"net"
	"net/http"
	"sync"
)

// maxConnections is more than the memory budget has requests, so that there is a connection without one to close.
const maxConnections = 4096

// connections bounds a server's connections, by closing the one that has gone longest without a request.
// Refusing new ones instead would let idle connections shut everyone out.
type connections struct {
	limit int

	mutex sync.Mutex
	// open has each connection's place in idle, which is nil while it has a request.
	open map[net.Conn]*list.Element
	idle list.List
}

func newConnections(limit int) *connections {
	return &connections{limit: limit, open: map[net.Conn]*list.Element{}}
}

// track is an [http.Server.ConnState].
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.forget(conn)
	switch state {
	case http.StateNew, http.StateIdle:
		c.open[conn] = c.idle.PushBack(conn)
	case http.StateActive:
		c.open[conn] = nil
	case http.StateHijacked, http.StateClosed:
	}
	if state == http.StateNew && len(c.open) > c.limit {
		oldest, _ := c.idle.Front().Value.(net.Conn)
		c.forget(oldest)
		_ = oldest.Close()
	}
}

func (c *connections) forget(conn net.Conn) {
	if place := c.open[conn]; place != nil {
		c.idle.Remove(place)
	}
	delete(c.open, conn)
}
