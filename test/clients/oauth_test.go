package clients_test

import (
	"bufio"
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/test/harness"
)

const redirectURL = "http://localhost:8090/callback"

// serveDocuments serves clients' metadata documents over HTTPS. It returns their URL, and the settings with which Hamlet may fetch them.
func serveDocuments(t *testing.T) (address string, env []string) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		document := object{"client_id": "https://" + r.Host + r.URL.Path, "client_name": "Go", "redirect_uris": []string{redirectURL}}
		switch r.URL.Path {
		case "/another-id":
			document["client_id"] = "https://" + r.Host + "/client"
		case "/confidential":
			document["token_endpoint_auth_method"] = "private_key_jwt"
		case "/huge":
			document["client_name"] = strings.Repeat("x", 20_000)
		case "/moved":
			http.Redirect(w, r, "/client", http.StatusFound)
		}
		assert.NoError(t, json.NewEncoder(w).Encode(document))
	}))
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server.URL, []string{"SSL_CERT_FILE=" + authority, "HAMLET_OAUTH_ALLOW_CIDRS=127.0.0.1/32"}
}

func TestOfficialClientsConnectWithOnlyTheURL(t *testing.T) {
	t.Parallel()
	documents, env := serveDocuments(t)
	hamlet := harness.StartDev(t, t.TempDir(), env...)
	address := hamlet.URL + "/c/demo/mcp/oauth"
	signIn := hamlet.Operator.As("").OK("POST /sign-in", object{"email": hamlet.Email, "password": hamlet.Password}).Get("token").Str
	person := hamlet.Operator.As(signIn)

	for name, command := range map[string][]string{"TypeScript": {"node", "oauth.mjs"}, "Python": {"python/bin/python", "oauth.py"}} {
		t.Run(name, func(t *testing.T) {
			// People type this name for the same machine.
			typed := strings.Replace(address, "127.0.0.1", "localhost", 1)
			script := exec.CommandContext(t.Context(), filepath.Join(harness.Root(), ".bin", command[0]), command[1], typed)
			script.Stderr = t.Output()
			input, err := script.StdinPipe()
			require.NoError(t, err)
			output, err := script.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, script.Start(), "`make test-all` installs it")
			lines := bufio.NewScanner(output)
			require.True(t, lines.Scan())
			fmt.Fprintln(input, person.Consent(lines.Text()))
			for _, when := range []string{"after consent", "after a refresh"} {
				require.True(t, lines.Scan(), when)
				require.Equal(t, "general", gjson.Get(lines.Text(), "categories.0.slug").Str, "%s: %s", when, lines.Text())
			}
			require.NoError(t, script.Wait())
		})
	}

	for name, config := range map[string]auth.AuthorizationCodeHandlerConfig{
		"Go, registering": {DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Go", RedirectURIs: []string{redirectURL}},
		}},
		"Go, with a metadata document": {ClientIDMetadataDocumentConfig: &auth.ClientIDMetadataDocumentConfig{URL: documents + "/client"}},
	} {
		t.Run(name, func(t *testing.T) {
			var consents int
			var first string
			config.RedirectURL = redirectURL
			config.AuthorizationCodeFetcher = func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
				consents++
				back := person.Consent(args.URL).Query()
				return &auth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: back.Get("iss")}, nil
			}
			config.NewTokenSource = func(ctx context.Context, oauth *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
				first = token.AccessToken
				token.Expiry = time.Now()
				return oauth.TokenSource(context.WithoutCancel(ctx), token), nil
			}
			handler, err := auth.NewAuthorizationCodeHandler(&config)
			require.NoError(t, err)
			client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
			session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: address, OAuthHandler: handler}, nil)
			require.NoError(t, err)
			defer session.Close()
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_categories"})
			require.NoError(t, err)
			assert.False(t, result.IsError)
			assert.Equal(t, 1, consents)
			spent, err := hamlet.Operator.As(first).PostTool("/c/demo/mcp/oauth", "list_categories", nil)
			require.NoError(t, err)
			assert.Equal(t, http.StatusUnauthorized, spent.Status, "the client has refreshed")
		})
	}
	assert.ElementsMatch(t, []any{"TypeScript", "Python", "Go", "Go"},
		person.OK("GET /communities/demo/agents?mine=true", nil).Get("agents.#.name").Value())

	t.Run("a metadata document that is not acceptable", func(t *testing.T) {
		for path, says := range map[string]string{
			"/another-id": "another client_id", "/confidential": `"none"`, "/huge": "could not be read", "/moved": "could not be read",
			"/": "plain path", "/a/../client": "plain path", "/client#x": "fragment",
		} {
			refused := person.Do("GET /consent?client_id="+url.QueryEscape(documents+path), nil)
			assert.Equal(t, "invalid_client", refused.Get("error.details.oauth_error").Str, path)
			assert.Contains(t, refused.Get("error.message").Str, says, path)
		}
	})
}
