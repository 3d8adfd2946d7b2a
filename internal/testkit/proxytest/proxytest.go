// Package proxytest is a TCP proxy on loopback that can stall, as a network does, without closing anything.
package proxytest

import (
	"context"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/ports"
)

// Observer sees what one connection carries, before it is passed on. The two directions call it concurrently.
type Observer func(fromServer bool, data []byte)

// Proxy forwards connections until its test ends.
type Proxy struct {
	// URL is the server's, with the proxy's address.
	URL string

	// flowing is write-locked during a stall.
	flowing sync.RWMutex
	mutex   sync.Mutex
	route   *route
	observe func() Observer
}

type route struct {
	address string
	lost    chan struct{}
}

// Start proxies a server's URL. If observe is given, it is called for each connection.
func Start(tb testing.TB, serverURL string, observe func() Observer) *Proxy {
	tb.Helper()
	listener, err := ports.Listen(tb.Context())
	require.NoError(tb, err)
	ctx, stop := context.WithCancel(context.WithoutCancel(tb.Context()))
	tb.Cleanup(stop)
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	own, err := url.Parse(serverURL)
	require.NoError(tb, err)
	p := &Proxy{route: &route{own.Host, make(chan struct{})}, observe: observe}
	own.Host = listener.Addr().String()
	p.URL = own.String()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(ctx, client)
		}
	}()
	return p
}

// Stall stops forwarding until resume is called.
func (p *Proxy) Stall() (resume func()) {
	p.flowing.Lock()
	return sync.OnceFunc(p.flowing.Unlock)
}

// Redirect sends new connections to another address. The old ones stay open, and are never answered again.
func (p *Proxy) Redirect(address string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	close(p.route.lost)
	p.route = &route{address, make(chan struct{})}
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	defer client.Close()
	p.mutex.Lock()
	to := p.route
	p.mutex.Unlock()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", to.address)
	if err != nil {
		return
	}
	defer server.Close()
	observe := func(bool, []byte) {}
	if p.observe != nil {
		observe = p.observe()
	}
	ended := make(chan struct{}, 2)
	forward := func(from, into net.Conn) {
		buffer := make([]byte, 64<<10)
		for err := error(nil); err == nil; {
			var n int
			n, err = from.Read(buffer)
			p.awaitFlow(ctx, to)
			if err == nil {
				observe(from == server, buffer[:n])
				_, err = into.Write(buffer[:n])
			}
		}
		ended <- struct{}{}
	}
	go forward(client, server)
	go forward(server, client)
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

func (p *Proxy) awaitFlow(ctx context.Context, to *route) {
	select {
	case <-to.lost:
		<-ctx.Done()
	default:
	}
	p.flowing.RLock()
	defer p.flowing.RUnlock()
}
