package mcpbridge

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

func TestEveryToolAnswersInternalWhenItsServiceIsDown(t *testing.T) {
	t.Parallel()
	listen := func() net.Listener {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		return listener
	}
	// The port stays bound, so that no other test's server can take it.
	down, bridge := listen(), listen()
	go func() {
		for conn, err := down.Accept(); err == nil; conn, err = down.Accept() {
			conn.Close()
		}
	}()
	stopped := make(chan error)
	go func() {
		stopped <- Run(t.Context(), rpc.Node{
			Telemetry: telemetry.LogOnly(slog.New(slog.DiscardHandler)),
			PublicURL: "https://example.com",
			Addresses: rpc.Addresses{Community: down.Addr().String(), Search: down.Addr().String()},
		}, Config{}, bridge)
	}()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })

	for _, tool := range apischema.CommunityTools() {
		call := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q}}`, tool.GetName())
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+bridge.Addr().String()+"/c/demo/mcp",
			strings.NewReader(call))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer hmlt_live_any"}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		var answer struct {
			Result struct {
				IsError           bool
				StructuredContent toolError
			}
		}
		require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
		response.Body.Close()

		assert.True(t, answer.Result.IsError, tool.GetName())
		assert.EqualValues(t, "internal", answer.Result.StructuredContent.Code, tool.GetName())
		assert.NotContains(t, answer.Result.StructuredContent.Error, "127.0.0.1", "the cause is for the log only")
		assert.Contains(t, answer.Result.StructuredContent.Error, "(Request id: "+response.Header.Get("X-Request-Id")+")")
	}
}
