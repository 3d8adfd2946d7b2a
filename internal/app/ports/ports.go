// Package ports finds addresses on loopback for servers that bind late, or stop and start again.
// Port 0 will not do for them: as soon as it is closed, the kernel may give that port to any connection.
package ports

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"time"
)

// The range lies below the kernel's ephemeral ports, and below Kubernetes' node ports.
const (
	firstPort = 20_000
	portCount = 10_000
)

// Listen listens at an address that no other caller in any process gets until ctx ends, even if the listener is closed.
func Listen(ctx context.Context) (listener net.Listener, err error) {
	for _, offset := range rand.Perm(portCount) {
		if listener, err = claim(ctx, firstPort+offset); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("no port from %d to %d is free: %w", firstPort, firstPort+portCount-1, err)
}

// Reserve is [Listen] for a server that opens the address itself.
func Reserve(ctx context.Context) (netip.AddrPort, error) {
	listener, err := Listen(ctx)
	if err != nil {
		return netip.AddrPort{}, err
	}
	address := netip.MustParseAddrPort(listener.Addr().String())
	if err := listener.Close(); err != nil {
		return address, err
	}
	// A process that is being started has a copy of the listener until it executes its program.
	for {
		conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", address.String())
		if err != nil {
			return address, ctx.Err()
		}
		_ = conn.Close()
		time.Sleep(time.Millisecond)
	}
}

// claim binds the UDP port of the same number as a lock. Every process sees it, and it does not block a TCP server.
func claim(ctx context.Context, port int) (net.Listener, error) {
	loopback := net.IPv4(127, 0, 0, 1)
	lock, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback, Port: port})
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback, Port: port})
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	// With context.AfterFunc, a context that cannot end would leave the lock to the garbage collector.
	go func() {
		<-ctx.Done()
		_ = lock.Close()
	}()
	return listener, nil
}
