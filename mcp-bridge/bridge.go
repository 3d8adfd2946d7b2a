// Package mcpbridge serves Hamlet's tools over MCP. A tool is a name, a description
// and one RPC. The bridge holds no rules and no state, so any replica can answer any request.
package mcpbridge

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	"github.com/hamlet/hamlet/internal/platform/rpc"
)

// Config is empty, since the bridge has no settings of its own.
type Config struct{}

// Run serves until ctx ends, and returns once the calls under way have finished.
func Run(ctx context.Context, node rpc.Node, _ Config, listener net.Listener) error {
	hosts, err := newHosts(node.PublicURL)
	if err != nil {
		return err
	}
	services, err := node.DialServices()
	if err != nil {
		return err
	}
	defer services.Close()

	community, network := communityServer(services), networkServer(services, node.PublicURL)
	network.draining = ctx
	community.calls = node.Tools()
	network.calls = community.calls
	communityMCP, communityErr := community.handler(node.Log)
	networkMCP, networkErr := network.handler(node.Log)
	llmsTxt, guideErr := guide(node.PublicURL, community, network)
	if err := errors.Join(communityErr, networkErr, guideErr); err != nil {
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

	routes := http.NewServeMux()
	routes.HandleFunc("/c/{community}/mcp", byPath)
	routes.HandleFunc("/c/{community}/mcp/{$}", byPath)
	routes.HandleFunc("/mcp", byHost)
	routes.HandleFunc("/mcp/{$}", byHost)
	routes.HandleFunc("/", noSuchServer(node.PublicURL))
	all := http.NewServeMux()
	all.Handle("/", hosts.guard(httpserve.LimitBody(routes)))
	all.HandleFunc("GET /llms.txt", llmsTxt)
	if node.TLS.Enabled() {
		listener = tls.NewListener(listener, node.TLS.Server())
	}
	return httpserve.Serve(ctx, node.Log, listener, httpserve.Front(node.Telemetry, origin.MCP, clientAddress(node.ServiceToken), all))
}

func noSuchServer(site links.Site) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		apierr.WriteHTTP(w, apierr.New(apierr.NotFound,
			"There is no MCP server here. The network's is at %s, and a community's at %s.", site.Path("/mcp"), site.MCP("{community}")))
	}
}

// clientAddress believes a forwarded address only from the holder of the service token.
func clientAddress(serviceToken string) func(*http.Request) string {
	return func(r *http.Request) string {
		if origin.IsServiceToken(r.Header.Get(origin.ServiceTokenHeader), serviceToken) {
			return r.Header.Get(origin.ClientAddressHeader)
		}
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		return address
	}
}
