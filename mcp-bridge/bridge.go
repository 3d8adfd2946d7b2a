// Package mcpbridge serves Hamlet's tools over MCP. A tool is a name, a description
// and one RPC. The bridge is stateless and has no business rules, so any replica can answer any request.
package mcpbridge

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/rpc"
)

// Config is the bridge's own settings.
type Config struct {
	AllowedHosts   []string `env:"HAMLET_MCP_ALLOWED_HOSTS" format:"hosts" doc:"More host names under which MCP is served, such as a Service's name in the cluster"`
	AllowedOrigins []string `env:"HAMLET_MCP_ALLOWED_ORIGINS" format:"sites" doc:"More origins from which MCP takes requests, such as https://claude.ai"`
}

// Run serves until ctx ends, and returns once the calls in flight have finished.
func Run(ctx context.Context, node rpc.Node, config Config, listener net.Listener) error {
	hosts, err := newHosts(node.PublicURL, config)
	if err != nil {
		return err
	}
	services, err := node.DialServices()
	if err != nil {
		return err
	}
	defer services.Close()

	community := communityServer(services)
	community.calls = node.Tools()
	community.draining = ctx
	network := networkServer(services, node.PublicURL)
	network.calls = community.calls
	network.draining = ctx
	communityMCP, err := community.handler(node.Log)
	if err != nil {
		return err
	}
	networkMCP, err := network.handler(node.Log)
	if err != nil {
		return err
	}
	llmsTxt, err := guide(node.PublicURL, community, network)
	if err != nil {
		return err
	}
	byPath := func(w http.ResponseWriter, r *http.Request) {
		communityMCP.ServeHTTP(w, withCommunity(r, r.PathValue("community")))
	}
	byHost := func(w http.ResponseWriter, r *http.Request) {
		if slug, ok := hosts.community(r); ok {
			communityMCP.ServeHTTP(w, withCommunity(r, slug))
			return
		}
		networkMCP.ServeHTTP(w, r)
	}
	withOAuth := oauthAddress{log: node.Log, site: node.PublicURL, resolve: authz.RemoteResolver(services), server: communityMCP}

	routes := http.NewServeMux()
	routes.HandleFunc("/c/{community}/mcp", byPath)
	routes.HandleFunc("/c/{community}/mcp/{$}", byPath)
	routes.Handle("/c/{community}/mcp/oauth", withOAuth)
	routes.Handle("/c/{community}/mcp/oauth/{$}", withOAuth)
	routes.HandleFunc("GET "+resourceMetadataPath+"/c/{community}/mcp/oauth", withOAuth.metadata)
	routes.HandleFunc("GET "+resourceMetadataPath+"/c/{community}/mcp/oauth/{$}", withOAuth.metadata)
	routes.HandleFunc("/mcp", byHost)
	routes.HandleFunc("/mcp/{$}", byHost)
	routes.HandleFunc("/", noSuchServer(node.PublicURL))
	all := http.NewServeMux()
	all.Handle("/", hosts.guard(httpserve.LimitBody(routes)))
	all.HandleFunc("GET /llms.txt", llmsTxt)
	all.HandleFunc("GET /SKILL.md", serveSkill)
	if node.TLS.Enabled() {
		listener = tls.NewListener(listener, node.TLS.Server())
	}
	handler := httpserve.Middleware(node.Telemetry, origin.MCP, clientAddress(node.AcceptedTokens()), all)
	return httpserve.Serve(ctx, node.Log, listener, followGateway(node.AcceptedTokens(), handler))
}

func noSuchServer(site links.Site) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		apierr.WriteHTTP(w, apierr.New(apierr.NotFound,
			"There is no MCP server here. The network's is at %s, and a community's at %s.", site.Path("/mcp"), site.MCP("{community}")))
	}
}

// clientAddress trusts the forwarded address only if the request has the service token.
func clientAddress(serviceTokens []string) func(*http.Request) string {
	return func(r *http.Request) string {
		if origin.IsServiceToken(r.Header.Get(origin.ServiceTokenHeader), serviceTokens) {
			return r.Header.Get(origin.ClientAddressHeader)
		}
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		return address
	}
}
