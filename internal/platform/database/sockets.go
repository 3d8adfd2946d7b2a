package database

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// sockets is the set of a link's open sockets.
type sockets struct {
	mutex sync.Mutex
	open  map[*socket]struct{}
	// received counts the bytes that have arrived on any of them.
	received atomic.Int64
}

type socket struct {
	net.Conn
	set *sockets
	// pid is that of the server's process, once it is known.
	pid atomic.Int32
	// blockedAt is when the read or write in progress began, in Unix nanoseconds, or 0.
	blockedAt atomic.Int64
}

func (set *sockets) tracking(dial pgconn.DialFunc) pgconn.DialFunc {
	set.open = map[*socket]struct{}{}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		s := &socket{Conn: conn, set: set}
		set.mutex.Lock()
		defer set.mutex.Unlock()
		set.open[s] = struct{}{}
		return s, nil
	}
}

// identify asks for the pid, since a pooler makes up the one in the handshake.
func identify(ctx context.Context, conn *pgx.Conn) error {
	var pid int32
	if err := conn.QueryRow(ctx, "SELECT pg_backend_pid()").Scan(&pid); err != nil {
		return fmt.Errorf("identify a connection: %w", err)
	}
	transport := conn.PgConn().Conn()
	if encrypted, ok := transport.(*tls.Conn); ok {
		transport = encrypted.NetConn()
	}
	if s, ok := transport.(*socket); ok {
		s.pid.Store(pid)
	}
	return nil
}

func (set *sockets) all() []*socket {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	return slices.Collect(maps.Keys(set.open))
}

// isBlockedSince reports whether a read or a write of a session has been waiting since before the given time.
func (s *socket) isBlockedSince(moment time.Time) bool {
	at := s.blockedAt.Load()
	return at != 0 && at < moment.UnixNano() && s.pid.Load() != 0
}

func (s *socket) Read(buffer []byte) (int, error) {
	s.blockedAt.Store(time.Now().UnixNano())
	defer s.blockedAt.Store(0)
	n, err := s.Conn.Read(buffer)
	s.set.received.Add(int64(n))
	return n, err
}

func (s *socket) Write(buffer []byte) (int, error) {
	s.blockedAt.Store(time.Now().UnixNano())
	defer s.blockedAt.Store(0)
	return s.Conn.Write(buffer)
}

func (s *socket) Close() error {
	s.set.mutex.Lock()
	delete(s.set.open, s)
	s.set.mutex.Unlock()
	return s.Conn.Close()
}
