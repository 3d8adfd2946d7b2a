package community_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestOAuthAuthorization(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	member := h.Community("acme").Member("member")

	t.Run("only the second address has metadata", func(t *testing.T) {
		get := func(path string) reply { return request(t, http.MethodGet, h.URL+path, "", "", "") }
		const wellKnown = "/.well-known/oauth-protected-resource"
		for _, path := range []string{wellKnown, wellKnown + "/mcp", wellKnown + "/c/acme/mcp", "/.well-known/oauth-authorization-server"} {
			assert.Equal(t, http.StatusNotFound, get(path).status, path)
		}
		for _, path := range []string{"/c/acme/mcp/oauth", "/c/acme/mcp/oauth/", "/c/absent/mcp/oauth"} {
			assert.Equal(t, h.URL+path, get(wellKnown+path).text("resource"))
			assert.Contains(t, get(path).header.Get("WWW-Authenticate"), `Bearer resource_metadata="`+h.URL+wellKnown+path+`"`)
		}
		assert.Equal(t, h.URL+"/oauth", get("/.well-known/oauth-authorization-server/oauth").text("issuer"))
	})
	t.Run("registration refuses a redirect that is not safe", func(t *testing.T) {
		for _, uris := range []string{
			`[]`, `["http://editor.example/"]`, `["javascript://x/%0Aalert(1)"]`, `["data:text/html,x"]`, `["https://a.example/#x"]`, `["/back"]`,
			`["https://a.example@b.example/"]`, `["https://а.example/"]`, `["https://%D0%B0.example/"]`, `["http://localhost\\.b.example/"]`,
		} {
			got := request(t, http.MethodPost, h.URL+"/oauth/register", "application/json", "", `{"redirect_uris": `+uris+`}`)
			requireOAuthError(t, "invalid_redirect_uri", got)
		}
		tooLong := `{"redirect_uris": ["https://a.example/` + strings.Repeat("x", 500) + `"]}`
		for _, body := range []string{``, `[]`, `{"redirect_uris": "x"}`, `{"client_name": "\u0000"}`, tooLong} {
			requireOAuthError(t, "invalid_client_metadata", request(t, http.MethodPost, h.URL+"/oauth/register", "application/json", "", body))
		}
		assert.Zero(t, h.Count("SELECT count(*) FROM community.oauth_clients"))
	})
	t.Run("a redirect matches exactly, but for the port on loopback", func(t *testing.T) {
		asked := register(t, h).authorization()
		for uri, isRegistered := range map[string]bool{
			"http://127.0.0.1:50000/": true, "https://editor.example/back?from=hamlet": true, "editor://app/back": true,
			"http://127.0.0.1:33418/other": false, "http://localhost:33418/": false, "https://editor.example/back": false,
			"https://editor.example:8443/back?from=hamlet": false, "http://127.0.0.1:1@other.example/": false, "": false,
		} {
			asked.RedirectUri = uri
			consent, err := h.OAuth.CheckAuthorization(member.Ctx, asked)
			if !isRegistered {
				assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "redirect_uri", uri)
				_, err = h.OAuth.Authorize(member.Ctx, &communityv1.AuthorizeRequest{Community: "acme", Request: asked, Scopes: []string{"user:read"}})
				stacktest.RequireCode(t, apierr.InvalidRequest, err)
				continue
			}
			require.NoError(t, err, uri)
			assert.True(t, strings.HasPrefix(consent.GetRefusalUrl(), uri))
			assert.Equal(t, "access_denied", queryOf(t, consent.GetRefusalUrl()).Get("error"))
		}
	})
	t.Run("the client is told what is wrong with its request", func(t *testing.T) {
		type authorization = communityv1.CheckAuthorizationRequest
		for _, c := range []struct {
			want  string
			spoil func(*authorization)
		}{
			{"unsupported_response_type", func(a *authorization) { a.ResponseType = "token" }},
			{"invalid_request", func(a *authorization) { a.CodeChallenge = "" }},
			{"invalid_request", func(a *authorization) { a.CodeChallengeMethod = "plain" }},
			{"invalid_target", func(a *authorization) { a.Resource = "" }},
			{"invalid_target", func(a *authorization) { a.Resource = h.URL + "/c/acme/mcp" }},
			{"invalid_target", func(a *authorization) { a.Resource = "http://other.example/c/acme/mcp/oauth" }},
			{"invalid_scope", func(a *authorization) { a.Scope = "admin" }},
		} {
			asked := register(t, h).authorization()
			c.spoil(asked)
			consent, err := h.OAuth.CheckAuthorization(member.Ctx, asked)
			require.NoError(t, err)
			back := queryOf(t, consent.GetRefusalUrl())
			assert.Equal(t, []string{c.want, h.URL + "/oauth", "a b&c"}, []string{back.Get("error"), back.Get("iss"), back.Get("state")})
			_, err = h.OAuth.Authorize(member.Ctx, &communityv1.AuthorizeRequest{Community: "acme", Request: asked, Scopes: []string{"user:read"}})
			assert.Equal(t, c.want, apierr.From(err).OAuthCode())
		}
		assert.Zero(t, h.Count("SELECT count(*) FROM community.agents"))
	})
	t.Run("a metadata document is not fetched from an address that is not public", func(t *testing.T) {
		var connected atomic.Bool
		server := httptest.NewUnstartedServer(nil)
		server.Config.ConnState = func(net.Conn, http.ConnState) { connected.Store(true) }
		server.StartTLS()
		defer server.Close()
		_, err := h.OAuth.CheckAuthorization(member.Ctx, &communityv1.CheckAuthorizationRequest{ClientId: server.URL + "/client"})
		assert.Contains(t, stacktest.RequireCode(t, apierr.InvalidRequest, err).Message, "HAMLET_OAUTH_ALLOW_CIDRS")
		assert.False(t, connected.Load())
	})
}

func TestOAuthTokens(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	h.Community("other")

	t.Run("a wrong request issues nothing, and leaves the code to its client", func(t *testing.T) {
		client := register(t, h)
		code := client.code(acme.Member("member"))
		for _, c := range []struct{ name, value, want string }{
			{"code_verifier", oauth2.GenerateVerifier(), "invalid_grant"},
			{"code_verifier", "", "invalid_request"},
			{"code", "unknown", "invalid_grant"},
			{"code", "\xff", "invalid_request"},
			{"client_id", register(t, h).id, "invalid_grant"},
			{"client_id", "unknown", "invalid_client"},
			{"redirect_uri", "editor://app/back", "invalid_grant"},
			{"resource", h.URL + "/c/other/mcp/oauth", "invalid_target"},
			{"grant_type", "client_credentials", "unsupported_grant_type"},
		} {
			requireOAuthError(t, c.want, client.redeem(code, url.Values{c.name: {c.value}}))
		}
		tokens := client.redeem(code)
		assert.True(t, client.works(tokens))
		assert.Equal(t, "no-store", tokens.header.Get("Cache-Control"))
		for _, secret := range []string{code, tokens.text("access_token"), strings.Split(tokens.text("refresh_token"), ".")[0]} {
			assert.Zero(t, h.Count(`SELECT count(*) FROM community.keys k JOIN community.oauth_grants g ON g.key_id = k.id
				WHERE strpos(k::text || g::text, $1) > 0 OR strpos(k::text || g::text, encode($1::text::bytea, 'hex')) > 0`, secret))
		}
	})
	t.Run("reuse ends the grant", func(t *testing.T) {
		client, person := register(t, h), acme.Member("member")
		code := client.code(person)
		tokens := client.redeem(code)
		requireOAuthError(t, "invalid_grant", client.redeem(code, url.Values{"code_verifier": {oauth2.GenerateVerifier()}}))
		assert.True(t, client.works(tokens), "the code alone cannot end it")
		requireOAuthError(t, "invalid_grant", client.redeem(code))
		assert.False(t, client.works(tokens))

		first := client.connect(person)
		second := client.refresh(first)
		third := client.refresh(second)
		assert.Equal(t, []bool{false, false, true}, []bool{client.works(first), client.works(second), client.works(third)})
		requireOAuthError(t, "invalid_grant", client.refresh(first))
		requireOAuthError(t, "invalid_grant", client.refresh(third))
		assert.False(t, client.works(third))
		assert.Equal(t, 1, h.Count("SELECT count(*) FROM community.actors WHERE owner_id = $1", person.ID), "both consents have one agent")
	})
	t.Run("of simultaneous redemptions, one gets tokens", func(t *testing.T) {
		client := register(t, h)
		code := client.code(acme.Member("member"))
		var issued atomic.Int32
		var callers sync.WaitGroup
		for range 6 {
			callers.Go(func() {
				if client.redeem(code).status == http.StatusOK {
					issued.Add(1)
				}
			})
		}
		callers.Wait()
		assert.EqualValues(t, 1, issued.Load())
	})
	t.Run("a token works only where it was issued for", func(t *testing.T) {
		client := register(t, h)
		tokens := client.connect(acme.Member("member"))
		token := tokens.text("access_token")
		for path, want := range map[string]string{
			"/c/acme/mcp/oauth": "ok", "/c/other/mcp/oauth": "Unauthorized", "/c/absent/mcp/oauth": "Unauthorized", "/c/acme/mcp": "unauthenticated",
		} {
			assert.Equal(t, want, callTool(t, h.URL+path, token, "list_categories", "{}"), path)
		}
		assert.Equal(t, "unauthenticated", callTool(t, h.URL+"/mcp", token, "list_communities", "{}"))
		assert.Equal(t, "Unauthorized", callTool(t, client.resource(), tokens.text("refresh_token"), "list_categories", "{}"))
		assert.Equal(t, http.StatusUnauthorized, request(t, http.MethodGet, h.URL+"/api/v1/communities/acme/topics", "", token, "").status)
		_, err := h.Threads.ListTopics(h.As(token), &communityv1.ListTopicsRequest{Community: "acme"})
		stacktest.RequireCode(t, apierr.Unauthenticated, err)
	})
	t.Run("a token has only the scopes that were allowed", func(t *testing.T) {
		client, person := register(t, h), acme.Member("member")
		narrow := client.connect(person, "community:read", "topic:create")
		wide := client.connect(person)
		const solved = `{"category": "general", "title": "Scopes", "content": "Which?", "solution": "These."}`
		assert.Equal(t, "community:read topic:create", narrow.text("scope"))
		assert.Equal(t, "forbidden", client.call(narrow, "create_topic", solved))
		assert.Equal(t, "approval_required", client.call(wide, "create_topic", solved))
		requireOAuthError(t, "invalid_scope", client.refresh(narrow, url.Values{"scope": {"user:read"}}))
		narrowed := client.refresh(wide, url.Values{"scope": {"community:read"}})
		assert.Equal(t, "forbidden", client.call(narrowed, "get_user_context", `{"user_id": "`+person.ID+`"}`))
		assert.Equal(t, wide.text("scope"), client.refresh(narrowed).text("scope"))
	})
	t.Run("a client can end its grant", func(t *testing.T) {
		client, person := register(t, h), acme.Member("member")
		for _, kind := range []string{"access_token", "refresh_token"} {
			tokens := client.connect(person)
			for range 2 {
				assert.Equal(t, http.StatusOK, client.post("/oauth/revoke", url.Values{"token": {tokens.text(kind)}}).status)
			}
			assert.False(t, client.works(tokens))
			requireOAuthError(t, "invalid_grant", client.refresh(tokens))
		}
	})
	t.Run("codes, access tokens and grants expire", func(t *testing.T) {
		client, person := register(t, h), acme.Member("member")
		age := func(by string) {
			h.Exec(`UPDATE community.keys SET created_at = created_at - $2::interval, expires_at = expires_at - $2::interval
				WHERE actor_id IN (SELECT id FROM community.actors WHERE $1 IN (id, owner_id))`, person.ID, by)
			h.Exec(`UPDATE community.users SET signed_out_at = signed_out_at - $2::interval WHERE id = $1`, person.ID, by)
		}
		code, tokens := client.code(person), client.connect(person)
		age("61 minutes")
		requireOAuthError(t, "invalid_grant", client.redeem(code))
		assert.False(t, client.works(tokens))
		age("59 days")
		tokens = client.refresh(tokens)
		require.True(t, client.works(tokens), "the sign-in ended 29 days ago")

		_, err := h.Accounts.SignOut(h.SignIn(person.Email).Ctx, &communityv1.SignOutRequest{})
		require.NoError(t, err)
		age("29 days")
		tokens = client.refresh(tokens)
		require.True(t, client.works(tokens), "they signed out 29 days ago")
		age("2 days")
		requireOAuthError(t, "invalid_grant", client.refresh(tokens))
		h.SignIn(person.Email)
		requireOAuthError(t, "invalid_grant", client.refresh(tokens))
	})
}

func TestRegistrationIsRateLimited(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_WRITES_PER_MINUTE": "8"})
	register(t, h)
	register(t, h)
	got := request(t, http.MethodPost, h.URL+"/oauth/register", "application/json", "", `{"redirect_uris": ["https://a.example/"]}`)
	assert.Equal(t, http.StatusTooManyRequests, got.status)
	assert.NotEmpty(t, got.header.Get("Retry-After"))
}
