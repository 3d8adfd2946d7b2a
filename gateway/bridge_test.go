package gateway

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/testkit/proxytest"
)

func TestAFrozenBridgeIsNoticedWithoutARequest(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	proxy := proxytest.Start(t, server.URL, nil)
	pool := newBridgePool(rpc.Node{Addresses: rpc.Addresses{MCPBridge: strings.TrimPrefix(proxy.URL, "http://")}})
	t.Cleanup(pool.close)
	<-pool.resolved
	hasFailed := pool.current.Load().bridges[0].failed.Load

	resume := proxy.Stall()
	defer resume()
	require.Eventually(t, hasFailed, time.Minute, 20*time.Millisecond)
	resume()
	require.Eventually(t, func() bool { return !hasFailed() }, time.Minute, 20*time.Millisecond)
}
