package community_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// reply is an HTTP response, with its body if that is a JSON object.
type reply struct {
	status int
	header http.Header
	json   map[string]any
}

func (r reply) text(name string) string {
	text, _ := r.json[name].(string)
	return text
}

func request(t *testing.T, method, address, contentType, bearer, body string) reply {
	t.Helper()
	sent, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	sent.Header.Set("Content-Type", contentType)
	if bearer != "" {
		sent.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := http.DefaultTransport.RoundTrip(sent)
	require.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	got := reply{status: response.StatusCode, header: response.Header}
	if json.Valid(content) {
		require.NoError(t, json.Unmarshal(content, &got.json))
	}
	return got
}

const loopbackRedirect = "http://127.0.0.1:33418/"

// oauthClient is a registered MCP client of one community.
type oauthClient struct {
	t                       *testing.T
	h                       *stacktest.Hamlet
	id, community, verifier string
}

// register returns a new client of the community "acme".
func register(t *testing.T, h *stacktest.Hamlet) oauthClient {
	t.Helper()
	got := request(t, http.MethodPost, h.URL+"/oauth/register", "application/json", "",
		`{"client_name": "Editor", "redirect_uris": ["`+loopbackRedirect+`", "https://editor.example/back?from=hamlet", "editor://app/back"]}`)
	require.Equal(t, http.StatusCreated, got.status, got.json)
	return oauthClient{t, h, got.text("client_id"), "acme", oauth2.GenerateVerifier()}
}

func (c oauthClient) resource() string { return c.h.URL + "/c/" + c.community + "/mcp/oauth" }

func (c oauthClient) authorization() *communityv1.CheckAuthorizationRequest {
	return &communityv1.CheckAuthorizationRequest{
		ClientId: c.id, RedirectUri: loopbackRedirect, ResponseType: "code", Resource: c.resource(), State: "a b&c",
		CodeChallengeMethod: "S256", CodeChallenge: oauth2.S256ChallengeFromVerifier(c.verifier),
	}
}

// code has the person consent to these scopes, or to all.
func (c oauthClient) code(person stacktest.Actor, scopes ...string) string {
	c.t.Helper()
	if scopes == nil {
		scopes = apischema.Scopes()
	}
	allowed, err := c.h.OAuth.Authorize(person.Ctx, &communityv1.AuthorizeRequest{
		Community: c.community, Request: c.authorization(), Scopes: scopes,
	})
	require.NoError(c.t, err)
	return queryOf(c.t, allowed.GetRedirectUrl()).Get("code")
}

func queryOf(t *testing.T, address string) url.Values {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed.Query()
}

func (c oauthClient) post(path string, form url.Values, changes ...url.Values) reply {
	c.t.Helper()
	form.Set("client_id", c.id)
	for _, change := range changes {
		maps.Copy(form, change)
	}
	return request(c.t, http.MethodPost, c.h.URL+path, "application/x-www-form-urlencoded", "", form.Encode())
}

func (c oauthClient) redeem(code string, changes ...url.Values) reply {
	c.t.Helper()
	return c.post("/oauth/token", url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {c.verifier},
		"redirect_uri": {loopbackRedirect}, "resource": {c.resource()},
	}, changes...)
}

func (c oauthClient) refresh(tokens reply, changes ...url.Values) reply {
	c.t.Helper()
	return c.post("/oauth/token", url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.text("refresh_token")}}, changes...)
}

func (c oauthClient) connect(person stacktest.Actor, scopes ...string) (tokens reply) {
	c.t.Helper()
	tokens = c.redeem(c.code(person, scopes...))
	require.Equal(c.t, http.StatusOK, tokens.status, tokens.json)
	return tokens
}

// call returns "ok", the tool's error code, or the HTTP status of a refusal.
func (c oauthClient) call(tokens reply, tool, arguments string) string {
	c.t.Helper()
	return callTool(c.t, c.resource(), tokens.text("access_token"), tool, arguments)
}

func callTool(t *testing.T, address, bearer, tool, arguments string) string {
	t.Helper()
	got := request(t, http.MethodPost, address, "application/json", bearer,
		`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "`+tool+`", "arguments": `+arguments+`}}`)
	if got.status != http.StatusOK {
		return http.StatusText(got.status)
	}
	result, _ := got.json["result"].(map[string]any)
	content, _ := result["structuredContent"].(map[string]any)
	if code, failed := content["code"].(string); failed {
		return code
	}
	require.NotNil(t, content, got.json)
	return "ok"
}

func (c oauthClient) works(tokens reply) bool {
	c.t.Helper()
	outcome := c.call(tokens, "list_categories", "{}")
	require.Contains(c.t, []string{"ok", "Unauthorized"}, outcome)
	return outcome == "ok"
}

func requireOAuthError(t *testing.T, code string, got reply) {
	t.Helper()
	require.Equal(t, code, got.text("error"), got.json)
	require.Equal(t, http.StatusBadRequest, got.status)
	require.NotContains(t, got.json, "access_token")
}
