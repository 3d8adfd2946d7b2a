package mcpbridge

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource"

// oauthAddress is the address of a community's server that answers HTTP 401 to anyone who is not one of its agents.
// That is what makes a client start OAuth.
type oauthAddress struct {
	log     *slog.Logger
	site    links.Site
	resolve authz.Resolver
	server  http.Handler
}

// credentialUse is what a request's tool calls have shown about its credential.
type credentialUse struct{ sent, accepted atomic.Bool }

type credentialUseKey struct{}

// credentialUseFrom is nil at any other address.
func credentialUseFrom(ctx context.Context) *credentialUse {
	use, _ := ctx.Value(credentialUseKey{}).(*credentialUse)
	return use
}

// noteCall records the outcome of a tool's RPC.
func (u *credentialUse) noteCall(err error) {
	if u == nil {
		return
	}
	u.sent.Store(true)
	if err == nil || apierr.Is(err, apierr.ApprovalRequired) {
		u.accepted.Store(true)
	}
}

// ServeHTTP checks the credential after it has served the request, and only if no tool call has done so. A call then costs
// what it does at the other address. Nothing is at risk meanwhile, since the services check every RPC.
func (o oauthAddress) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	bearer := origin.From(r.Context()).Bearer()
	if !strings.HasPrefix(bearer, origin.AccessTokenPrefix) && !strings.HasPrefix(bearer, origin.AgentKeyPrefix) {
		o.challenge(w, r)
		return
	}
	use := &credentialUse{}
	slug := r.PathValue("community")
	response := serveBuffered(o.server, withCommunity(r.WithContext(context.WithValue(r.Context(), credentialUseKey{}, use)), slug))
	if use.accepted.Load() {
		response.sendTo(w)
		return
	}
	isAgent, err := o.isAgentOf(r.Context(), slug, use.sent.Load())
	switch {
	case err != nil && !use.sent.Load():
		apierr.WriteHTTP(w, httpserve.Report(r.Context(), o.log, err))
	case err == nil && !isAgent:
		o.challenge(w, r)
	default:
		response.sendTo(w)
	}
}

func (o oauthAddress) isAgentOf(ctx context.Context, slug string, charged bool) (bool, error) {
	from := origin.From(ctx)
	from.Charged = charged
	caller, err := o.resolve(origin.With(ctx, from), &accessv1.ResolveCallerRequest{
		Community: o.site.CommunityOfResource(o.site.OAuthMCP(url.PathEscape(slug))),
		Budget:    apiv1.Budget_BUDGET_READS,
	})
	if apierr.Is(err, apierr.Unauthenticated) {
		return false, nil
	}
	return caller.GetCommunity().GetVisible(), err
}

func (o oauthAddress) challenge(w http.ResponseWriter, r *http.Request) {
	metadata := o.site.AsTyped(r.Host).Path(resourceMetadataPath + r.URL.EscapedPath())
	challenge := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q", metadata, strings.Join(apischema.Scopes(), " "))
	if origin.From(r.Context()).Authorization != "" {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
	apierr.WriteHTTP(w, apierr.New(apierr.Unauthenticated, "This address takes a live OAuth access token or agent key of its community."))
}

// metadata describes the address (RFC 9728), alike whether or not its community exists.
func (o oauthAddress) metadata(w http.ResponseWriter, r *http.Request) {
	mcpserver.NewProtectedResourceMetadataHandler(mcpserver.ProtectedResourceMetadataConfig{
		Resource:               o.site.AsTyped(r.Host).Path(strings.TrimPrefix(r.URL.EscapedPath(), resourceMetadataPath)),
		ResourceName:           "Hamlet",
		AuthorizationServers:   []string{o.site.Issuer()},
		ScopesSupported:        apischema.Scopes(),
		BearerMethodsSupported: []string{"header"},
	}).ServeHTTP(w, r)
}
