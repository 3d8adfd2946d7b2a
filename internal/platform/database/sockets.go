package database

import (
	"context"
	"crypto/tls"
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
	// heardAt is when a byte last arrived on any of them, in Unix nanoseconds.
	heardAt atomic.Int64
}

type socket struct {
	net.Conn
	set *sockets
	// pid is that of the server's process, once it is known.
	pid atomic.Int32
	// When the read and the write in progress began, in Unix nanoseconds, or 0. pgx reads during a slow write.
	readingSince, writingSince atomic.Int64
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

// identify tells a connection's socket the pid of its session.
func identify(ctx context.Context, conn *pgx.Conn) error {
	pid, err := sessionPID(ctx, conn)
	if err != nil {
		return err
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

func (set *sockets) silence() time.Duration { return time.Since(time.Unix(0, set.heardAt.Load())) }

// isBlockedSince reports whether a read or a write of a session has been waiting since before the given time.
func (s *socket) isBlockedSince(moment time.Time) bool {
	isEarlier := func(since *atomic.Int64) bool {
		at := since.Load()
		return at != 0 && at < moment.UnixNano()
	}
	return s.pid.Load() != 0 && (isEarlier(&s.readingSince) || isEarlier(&s.writingSince))
}

func (s *socket) Read(buffer []byte) (int, error) {
	s.readingSince.Store(time.Now().UnixNano())
	defer s.readingSince.Store(0)
	n, err := s.Conn.Read(buffer)
	if n > 0 {
		s.set.heardAt.Store(time.Now().UnixNano())
	}
	return n, err
}

func (s *socket) Write(buffer []byte) (int, error) {
	s.writingSince.Store(time.Now().UnixNano())
	defer s.writingSince.Store(0)
	return s.Conn.Write(buffer)
}

func (s *socket) Close() error {
	s.set.mutex.Lock()
	delete(s.set.open, s)
	s.set.mutex.Unlock()
	return s.Conn.Close()
}
