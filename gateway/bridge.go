package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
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
	probeInterval  = time.Second
)

var errUnreachable = errors.New("no connection")

// bridgePool balances requests round-robin over the MCP bridge's replicas. It uses HTTP/2, in which a draining replica reports the
// requests that it has not accepted, so they can be retried elsewhere without running twice.
type bridgePool struct {
	tls     certs.Files
	watcher *replicas.Watcher
	// resolved is closed after the first lookup.
	resolved    chan struct{}
	current     atomic.Pointer[bridgeList]
	requests    atomic.Uint32
	stopProbing context.CancelFunc
}

type bridgeList struct {
	bridges []*bridge
	// err says why the list is empty.
	err error
}

type bridge struct {
	replicas.Replica
	transport *http.Transport
	// A replica that has failed is tried last, until it has answered a probe.
	failed atomic.Bool
}

func newBridgePool(node rpc.Node) *bridgePool {
	b := &bridgePool{tls: node.TLS, resolved: make(chan struct{})}
	b.current.Store(&bridgeList{})
	markResolved := sync.OnceFunc(func() { close(b.resolved) })
	b.watcher = replicas.Watch(node.Addresses.MCPBridge, node.Resolver, func(found []replicas.Replica, err error) {
		b.replace(found, err)
		markResolved()
	})
	var ctx context.Context
	ctx, b.stopProbing = context.WithCancel(context.Background())
	go b.keepProbing(ctx)
	return b
}

func (b *bridgePool) close() {
	b.stopProbing()
	b.watcher.Close()
	b.replace(nil, net.ErrClosed)
}

func (b *bridgePool) replace(found []replicas.Replica, err error) {
	before := b.current.Load().bridges
	list := &bridgeList{err: err}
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

// transportTo ignores HTTP_PROXY, because a proxy must never see the service token. The transport treats every connection as
// unencrypted: dial does the TLS handshake itself, so that it picks up renewed certificates.
func (b *bridgePool) transportTo(replica replicas.Replica) *http.Transport {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &http.Transport{
		Protocols: &protocols,
		HTTP2:     &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			conn, err := b.dial(ctx, replica)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errUnreachable, err)
			}
			return conn, nil
		},
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       time.Minute,
		DisableCompression:    true,
	}
}

func (b *bridgePool) dial(ctx context.Context, replica replicas.Replica) (net.Conn, error) {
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

// RoundTrip tries each replica until one connects. A request with a body must have GetBody.
func (b *bridgePool) RoundTrip(request *http.Request) (response *http.Response, err error) {
	select {
	case <-b.resolved:
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	list := b.current.Load()
	err = list.err
	for _, next := range roundRobin(list.bridges, b.requests.Add(1)) {
		attempt := request.Clone(request.Context())
		attempt.URL.Scheme = "http"
		attempt.URL.Host = next.Address
		if request.Body != nil {
			attempt.Body, err = request.GetBody()
			if err != nil {
				return nil, fmt.Errorf("copy the request body: %w", err)
			}
		}
		response, err = next.transport.RoundTrip(attempt)
		if err != nil && request.Context().Err() == nil {
			next.failed.Store(true)
			b.watcher.Refresh()
		}
		if !errors.Is(err, errUnreachable) {
			return response, err
		}
	}
	return nil, err
}

// roundRobin rotates the replicas by count, and moves those that have failed to the end.
func roundRobin(all []*bridge, count uint32) []*bridge {
	var healthy, failed []*bridge
	for i := range all {
		next := all[(int(count%uint32(len(all)))+i)%len(all)]
		if next.failed.Load() {
			failed = append(failed, next)
		} else {
			healthy = append(healthy, next)
		}
	}
	return append(healthy, failed...)
}

// keepProbing finds a replica that has frozen before a user's request does, and one that has recovered.
func (b *bridgePool) keepProbing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeInterval):
		}
		var probes sync.WaitGroup
		for _, next := range b.current.Load().bridges {
			probes.Go(func() { next.failed.Store(!next.answers(ctx)) })
		}
		probes.Wait()
	}
}

// answers sends a request, since the kernel accepts connections even for a process that is frozen.
func (b *bridge) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	request := &http.Request{Method: http.MethodOptions, URL: &url.URL{Scheme: "http", Host: b.Address, Path: "*"}, Header: http.Header{}}
	response, err := b.transport.RoundTrip(request.WithContext(ctx))
	return err == nil && response.Body.Close() == nil
}
