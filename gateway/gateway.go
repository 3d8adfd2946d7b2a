// Package gateway is Hamlet's one HTTP port: REST, the web pages, and a proxy to the MCP bridge.
// It holds no rules and no state. The service that owns an RPC decides each call.
package gateway

import (
	"context"
	"net"
	"net/http"
	"net/netip"

	"github.com/hamlet/hamlet/gateway/openapi"
	"github.com/hamlet/hamlet/gateway/web"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/rpc"
)

// Config is what the gateway needs.
type Config struct {
	rpc.Node
	PublicURL      links.Site
	TrustedProxies []netip.Prefix // whose X-Forwarded-For is believed
	Services       rpc.Addresses
	MCPBridgeAddr  string // as in [rpc.Addresses]
}

// Run serves until ctx ends, and returns once the requests under way have finished.
func Run(ctx context.Context, config Config, listener net.Listener) error {
	services, err := config.DialServices(config.Services)
	if err != nil {
		return err
	}
	defer services.Close()
	toBridge := newBridges(config)
	defer toBridge.close()

	rest, err := newREST(ctx, config.Log, bindingConn{services})
	if err != nil {
		return err
	}
	description, err := openapi.Handler(config.PublicURL)
	if err != nil {
		return err
	}
	pages, rest, err := web.New(web.Config{Log: config.Log, PublicURL: config.PublicURL, Services: services, REST: rest})
	if err != nil {
		return err
	}
	mcp := newBridgeProxy(config, toBridge)

	routes := http.NewServeMux()
	routes.Handle("/api/", rest)
	routes.Handle("GET /llms.txt", mcp)
	routes.Handle("GET /openapi.json", description)
	routes.Handle("/mcp", mcp)
	routes.Handle("/mcp/{$}", mcp)
	routes.Handle("/c/{community}/mcp", mcp)
	routes.Handle("/c/{community}/mcp/{$}", mcp)
	routes.Handle("/", pages)
	return httpserve.Serve(ctx, config.Log, listener, httpserve.Front(config.Telemetry, origin.REST, trustedProxies(config.TrustedProxies).clientAddress, routes))
}
