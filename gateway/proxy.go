package gateway

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"sync"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// copyBuffers is a pool that saves allocating a buffer for every response.
type copyBuffers struct{ pool sync.Pool }

type copyBuffer = [32 << 10]byte

func (b *copyBuffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*copyBuffer); ok {
		return buffer[:]
	}
	return new(copyBuffer)[:]
}

func (b *copyBuffers) Put(buffer []byte) { b.pool.Put((*copyBuffer)(buffer)) }

// newBridgeProxy preserves the Host header, which the bridge uses to choose an MCP server.
func newBridgeProxy(node rpc.Node, transport http.RoundTripper) http.Handler {
	return httpserve.LimitBody(&httputil.ReverseProxy{
		Transport:  transport,
		BufferPool: &copyBuffers{},
		ErrorLog:   slog.NewLogLogger(node.Log.Handler(), slog.LevelWarn),
		Rewrite: func(r *httputil.ProxyRequest) {
			from := origin.From(r.In.Context())
			r.Out.Header.Set(origin.RequestIDHeader, from.RequestID)
			r.Out.Header.Set(origin.ClientAddressHeader, from.ClientAddress)
			r.Out.Header.Set(origin.ServiceTokenHeader, node.ServiceToken)
			r.Out.Header.Set(telemetry.ParentHeader, telemetry.Parent(r.In.Context()))
			r.Out.Header.Del("Expect") // LimitBody has already read the body.
		},
		ModifyResponse: func(response *http.Response) error {
			// The gateway has set these, and the proxy would add them again.
			response.Header.Del(origin.RequestIDHeader)
			response.Header.Del("X-Content-Type-Options")
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			apierr.WriteHTTP(w, httpserve.Report(r.Context(), node.Log, fmt.Errorf("reach the MCP bridge: %w", err)))
		},
	})
}
