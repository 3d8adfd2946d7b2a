package ports

import (
	"context"
	"math"
	"net"
	"net/netip"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReservedPortIsLeftToItsServer(t *testing.T) {
	address, err := Reserve(context.Background())
	require.NoError(t, err)
	runtime.GC()

	_, err = claim(t.Context(), int(address.Port()))
	require.ErrorIs(t, err, syscall.EADDRINUSE)
	server, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	require.NoError(t, err)
	require.NoError(t, server.Close())
}

func TestAPortIsFreeOnceItsContextAndItsListenerHaveEnded(t *testing.T) {
	ctx, release := context.WithCancel(t.Context())
	listener, err := Listen(ctx)
	require.NoError(t, err)
	release()

	_, err = claim(t.Context(), portOf(listener))
	require.ErrorIs(t, err, syscall.EADDRINUSE)
	require.NoError(t, listener.Close())
	assert.Eventually(t, func() bool {
		again, err := claim(t.Context(), portOf(listener))
		return err == nil && again.Close() == nil
	}, time.Minute, time.Millisecond)
}

func TestPortsLieBelowThoseThatTheKernelHandsOut(t *testing.T) {
	var highestOfOurs int
	lowestOfKernel := math.MaxUint16
	for range 100 {
		ours, err := Reserve(t.Context())
		require.NoError(t, err)
		highestOfOurs = max(highestOfOurs, int(ours.Port()))

		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		require.NoError(t, listener.Close())
		lowestOfKernel = min(lowestOfKernel, portOf(listener))
	}
	assert.Less(t, highestOfOurs, lowestOfKernel)
}

func portOf(listener net.Listener) int {
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port())
}
