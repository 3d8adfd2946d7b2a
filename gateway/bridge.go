package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hamlet/hamlet/internal/platform/certs"
	"github.com/hamlet/hamlet/internal/platform/replicas"
	"github.com/hamlet/hamlet/internal/platform/rpc"
)

const (
	connectTimeout = 2 * time.Second
	// A replica that could not be reached comes last for this long.
	avoidance = time.Second
)

var errUnreached = errors.New("no connection")

// bridges sends requests to the MCP bridge's replicas in turn. It speaks HTTP/2, in which a replica
// that drains says which requests it has not taken, so those can go to another without any running twice.
type bridges struct {
	tls     certs.Files
	watcher *replicas.Watcher
	// resolved is closed after the first lookup.
	resolved chan struct{}
	current  atomic.Pointer[bridgeList]
	turn     atomic.Uint32
}

type bridgeList struct {
	bridges []*bridge
	// problem says why there are none.
	problem error
}

type bridge struct {
	replicas.Replica
	transport *http.Transport
	failedAt  atomic.Pointer[time.Time]
}

func newBridges(node rpc.Node) *bridges {
	b := &bridges{tls: node.TLS, resolved: make(chan struct{})}
	b.current.Store(&bridgeList{})
	markResolved := sync.OnceFunc(func() { close(b.resolved) })
	b.watcher = replicas.Watch(node.Addresses.MCPBridge, node.Resolver, func(found []replicas.Replica, err error) {
		b.replace(found, err)
		markResolved()
	})
	return b
}

func (b *bridges) close() {
	b.watcher.Close()
	b.replace(nil, net.ErrClosed)
}

func (b *bridges) replace(found []replicas.Replica, problem error) {
	before, list := b.current.Load().bridges, &bridgeList{problem: problem}
	for _, old := range before {
		if slices.Contains(found, old.Replica) {
			list.bridges = append(list.bridges, old)
		} else {
			old.transport.CloseIdleConnections()
		}
	}
	for _, replica := range found {
		if !slices.ContainsFunc(before, func(old *bridge) bool { return old.Replica == replica }) {
			list.bridges = append(list.bridges, &bridge{Replica: replica, transport: b.transportTo(replica)})
		}
	}
	b.current.Store(list)
}

// transportTo ignores HTTP_PROXY, which must never see the service token. To the transport the connection
// is plain either way, since the dialler does the handshake with the files as they are then.
func (b *bridges) transportTo(replica replicas.Replica) *http.Transport {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &http.Transport{
		Protocols: &protocols,
		HTTP2:     &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			conn, err := b.dial(ctx, replica)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errUnreached, err)
			}
			return conn, nil
		},
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       time.Minute,
		DisableCompression:    true,
	}
}

func (b *bridges) dial(ctx context.Context, replica replicas.Replica) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: connectTimeout}
	if !b.tls.Enabled() {
		return dialer.DialContext(ctx, "tcp", replica.Address)
	}
	config, err := b.tls.Load()
	if err != nil {
		return nil, err
	}
	config.ServerName = replica.Host
	return (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", replica.Address)
}

// RoundTrip needs a request whose body can be had again.
func (b *bridges) RoundTrip(request *http.Request) (response *http.Response, err error) {
	select {
	case <-b.resolved:
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	list := b.current.Load()
	err = list.problem
	for _, next := range inOrder(list.bridges, b.turn.Add(1)) {
		attempt := request.Clone(request.Context())
		attempt.URL.Scheme, attempt.URL.Host = "http", next.Address
		if request.Body != nil {
			if attempt.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		if response, err = next.transport.RoundTrip(attempt); !errors.Is(err, errUnreached) {
			return response, err
		}
		next.failedAt.Store(new(time.Now()))
		b.watcher.Hurry()
	}
	return nil, err
}

func inOrder(all []*bridge, turn uint32) []*bridge {
	var sound, avoided []*bridge
	for i := range all {
		next := all[(int(turn%uint32(len(all)))+i)%len(all)]
		if failed := next.failedAt.Load(); failed != nil && time.Since(*failed) < avoidance {
			avoided = append(avoided, next)
		} else {
			sound = append(sound, next)
		}
	}
	return append(sound, avoided...)
}
