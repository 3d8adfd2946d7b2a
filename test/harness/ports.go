package harness

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// These lie below the ports that the kernel hands out, so that none is taken while its replica is down.
const firstPort, lastPort, portsOfProcess = 20_000, 32_000, 1000

var portsHandedOut atomic.Int32

// claim holds the first port of a range for as long as this process lives, so that packages that are tested at once never share one.
var claim = sync.OnceValues(func() (*net.TCPListener, error) {
	for port := firstPort; port < lastPort; port += portsOfProcess {
		if listener, err := listen(port); err == nil {
			return listener, nil
		}
	}
	return nil, errors.New("no range of ports is free")
})

func listen(port int) (*net.TCPListener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
}

// FreeAddress returns an address on loopback that no other test gets.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	claimed, err := claim()
	require.NoError(tb, err)
	first := int(netip.MustParseAddrPort(claimed.Addr().String()).Port())
	for range portsOfProcess {
		if listener, err := listen(first + int(portsHandedOut.Add(1))%portsOfProcess); err == nil {
			require.NoError(tb, listener.Close())
			return listener.Addr().String()
		}
	}
	tb.Fatal("no port is free")
	return ""
}
