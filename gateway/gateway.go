// Package gateway is Hamlet's one HTTP port: REST, the web pages, OAuth, SCIM, and a proxy to the MCP bridge.
// It is stateless and has no business rules: the service that owns an RPC authorizes each call.
package gateway

import (
	"context"
	"net"
	"net/http"
	"net/netip"

	"github.com/hamlet/hamlet/gateway/oauth"
	"github.com/hamlet/hamlet/gateway/openapi"
	"github.com/hamlet/hamlet/gateway/scim"
	"github.com/hamlet/hamlet/gateway/web"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/rpc"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Config is the gateway's own settings.
type Config struct {
	TrustedProxies       []netip.Prefix `env:"HAMLET_TRUSTED_PROXIES" format:"ranges" doc:"The ranges whose X-Forwarded-For is trusted"`
	OAuthClientDocuments bool           `env:"HAMLET_OAUTH_CLIENT_DOCUMENTS" envDefault:"true" oneof:"true,false" doc:"Whether MCP clients are invited to identify themselves by a URL, which community fetches. Turn it off if that has no route to the internet."`
}

// Run serves until ctx ends, and returns once the requests in flight have finished.
func Run(ctx context.Context, node rpc.Node, config Config, listener net.Listener) error {
	services, err := node.DialServices()
	if err != nil {
		return err
	}
	defer services.Close()
	bridges := newBridgePool(node)
	defer bridges.close()

	rest, err := newREST(ctx, node.Log, bindingConn{services})
	if err != nil {
		return err
	}
	description, err := openapi.Handler(node.PublicURL)
	if err != nil {
		return err
	}
	pages, rest, err := web.New(web.Config{Log: node.Log, PublicURL: node.PublicURL, Services: services, REST: rest})
	if err != nil {
		return err
	}
	provisioning := scim.Server{Log: node.Log, Site: node.PublicURL, Service: communityv1.NewProvisioningServiceClient(services)}
	authorization := oauth.Server{
		Log:            node.Log,
		Site:           node.PublicURL,
		Service:        communityv1.NewOAuthServiceClient(services),
		OfferDocuments: config.OAuthClientDocuments,
	}
	mcp := newBridgeProxy(node, bridges)

	routes := http.NewServeMux()
	routes.Handle("/api/", headAsGet(rest))
	routes.Handle("GET /llms.txt", mcp)
	routes.Handle("GET /SKILL.md", mcp)
	routes.Handle("GET /openapi.json", description)
	routes.Handle("/mcp", mcp)
	routes.Handle("/mcp/{$}", mcp)
	routes.Handle("/c/{community}/mcp", mcp)
	routes.Handle("/c/{community}/mcp/{$}", mcp)
	routes.Handle("/c/{community}/mcp/oauth", mcp)
	routes.Handle("/c/{community}/mcp/oauth/{$}", mcp)
	routes.Handle("GET /.well-known/oauth-protected-resource/", mcp)
	routes.Handle("GET /.well-known/oauth-protected-resource", mcp)
	provisioning.Route(routes)
	authorization.Route(routes)
	routes.Handle("/", headAsGet(pages))
	handler := httpserve.Middleware(node.Telemetry, origin.REST, trustedProxies(config.TrustedProxies).clientAddress, routes)
	return httpserve.Serve(ctx, node.Log, listener, withHealth(node.Draining, handler))
}

// headAsGet lets handlers know only GET. The server still leaves out the body.
func headAsGet(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			r = r.Clone(r.Context())
			r.Method = http.MethodGet
		}
		next.ServeHTTP(w, r)
	})
}
