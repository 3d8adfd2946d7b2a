package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/logging"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

func TestAComponentOutageIsAnInternalErrorAndIsLogged(t *testing.T) {
	t.Parallel()
	listen := func() net.Listener {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		return listener
	}
	// The port stays bound, so that no other test's server can take it.
	down, gateway := listen(), listen()
	go func() {
		for conn, err := down.Accept(); err == nil; conn, err = down.Accept() {
			conn.Close()
		}
	}()
	var log bytes.Buffer
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() {
		address := down.Addr().String()
		stopped <- Run(ctx, rpc.Node{
			Telemetry: telemetry.LogOnly(logging.New(slog.NewTextHandler(&log, nil))),
			PublicURL: "http://hamlet.example.com",
			Addresses: rpc.Addresses{Community: address, Search: address, MCPBridge: address},
		}, Config{}, gateway)
	}()

	paths := map[string]string{"community": "/api/v1/sign-in", "search": "/api/v1/communities/demo/suggest", "bridge": "/c/demo/mcp"}
	for part, path := range paths {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+gateway.Addr().String()+path, strings.NewReader("{}"))
		require.NoError(t, err)
		request.Header.Set("X-Request-Id", part)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		var answer struct {
			Error struct{ Code, Message string }
		}
		require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
		response.Body.Close()

		assert.Equal(t, http.StatusInternalServerError, response.StatusCode, part)
		assert.Equal(t, []string{part}, response.Header.Values("X-Request-Id"))
		assert.Equal(t, "internal", answer.Error.Code, part)
		assert.NotContains(t, answer.Error.Message, "127.0.0.1", part)
	}

	stop()
	require.NoError(t, <-stopped)
	for part := range paths {
		assert.Regexp(t, `level=ERROR .* error=".+" request_id=`+part, log.String())
	}
}
