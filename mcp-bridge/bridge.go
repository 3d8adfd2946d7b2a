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

// Config is what the bridge needs.
type Config struct {
	rpc.Node
	PublicURL links.Site
	Services  rpc.Addresses
}

// Run serves until ctx ends, and returns once the calls under way have finished.
func Run(ctx context.Context, config Config, listener net.Listener) error {
	hosts, err := newHosts(config.PublicURL)
	if err != nil {
		return err
	}
	services, err := config.DialServices(config.Services)
	if err != nil {
		return err
	}
	defer services.Close()

	community, network := communityServer(services), networkServer(services, config.PublicURL)
	network.draining = ctx
	community.calls = config.Tools()
	network.calls = community.calls
	communityMCP, communityErr := community.handler(config.Log)
	networkMCP, networkErr := network.handler(config.Log)
	llmsTxt, guideErr := guide(config.PublicURL, community, network)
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
	routes.HandleFunc("/", config.noSuchServer)
	all := http.NewServeMux()
	all.Handle("/", hosts.guard(httpserve.LimitBody(routes)))
	all.HandleFunc("GET /llms.txt", llmsTxt)
	if config.TLS.Enabled() {
		listener = tls.NewListener(listener, config.TLS.Server())
	}
	return httpserve.Serve(ctx, config.Log, listener, httpserve.Front(config.Telemetry, origin.MCP, config.clientAddress, all))
}

func (c Config) noSuchServer(w http.ResponseWriter, _ *http.Request) {
	apierr.WriteHTTP(w, apierr.New(apierr.NotFound, "There is no MCP server here. The network's is at %s, and a community's at %s.", c.PublicURL.Path("/mcp"), c.PublicURL.MCP("{community}")))
}

// clientAddress believes a forwarded address only from the holder of the service token.
func (c Config) clientAddress(r *http.Request) string {
	if origin.IsServiceToken(r.Header.Get(origin.ServiceTokenHeader), c.ServiceToken) {
		return r.Header.Get(origin.ClientAddressHeader)
	}
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	return address
}
