package community_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const clientID, clientSecret = "hamlet", "the client's secret"

type claims map[string]any

func (c claims) with(name string, value any) claims {
	c[name] = value
	return c
}

const basic, post = "client_secret_basic", "client_secret_post"

// clientAuth is the methods that the provider publishes, and the one that it takes from Hamlet.
type clientAuth struct {
	supported  []string
	registered string
}

// grant is an authorization request, and who was signed in for it.
type grant struct {
	asked  url.Values
	person claims
}

// provider is an OpenID Connect provider on loopback, at which the last person given to it is signed in.
type provider struct {
	*httptest.Server
	key    *rsa.PrivateKey
	person atomic.Pointer[claims]
	grants sync.Map // by code
	down   atomic.Bool

	client        atomic.Pointer[clientAuth]
	tokenRequests atomic.Int32
}

func startProvider(t *testing.T) *provider {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	p, mux := &provider{key: key}, http.NewServeMux()
	p.client.Store(&clientAuth{registered: post})
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)

	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	mux.Handle("GET /keys", keys)
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.redeem)
	mux.HandleFunc("GET /userinfo", func(w http.ResponseWriter, _ *http.Request) {
		person := *p.person.Load()
		if status, fails := person["userinfo"].(int); fails {
			w.WriteHeader(status)
			return
		}
		profile := claims{"sub": person["sub"]}
		extra, _ := person["userinfo"].(claims)
		maps.Copy(profile, extra)
		answer(w, http.StatusOK, profile)
	})
	return p
}

func (p *provider) settings() settings.Env {
	return settings.Env{"HAMLET_OIDC_ISSUER": p.URL, "HAMLET_OIDC_CLIENT_ID": clientID, "HAMLET_OIDC_CLIENT_SECRET": clientSecret}
}

func (p *provider) describe(w http.ResponseWriter, _ *http.Request) {
	if p.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	answer(w, http.StatusOK, claims{
		"issuer": p.URL, "jwks_uri": p.URL + "/keys",
		"authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token", "userinfo_endpoint": p.URL + "/userinfo",
		"token_endpoint_auth_methods_supported": p.client.Load().supported,
	})
}

// authorize lets a person's "callback" replace parts of the query that it sends back.
func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked, code := r.URL.Query(), rand.Text()
	p.grants.Store(code, grant{asked, *p.person.Load()})
	back := url.Values{"code": {code}, "state": {asked.Get("state")}}
	changes, _ := (*p.person.Load())["callback"].(url.Values)
	maps.Copy(back, changes)
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

// answerFor completes the provider's redirect as a browser would, and returns the callback's parameters.
func (p *provider) answerFor(t *testing.T, h *stacktest.Hamlet, person claims) *communityv1.ProviderAnswer {
	t.Helper()
	started, err := h.Accounts.StartSingleSignOn(t.Context(), &communityv1.StartSingleSignOnRequest{})
	require.NoError(t, err)
	p.person.Store(&person)
	redirect := httptest.NewRecorder()
	p.authorize(redirect, httptest.NewRequestWithContext(t.Context(), http.MethodGet, started.GetUrl(), nil))
	back, err := url.Parse(redirect.Header().Get("Location"))
	require.NoError(t, err)
	return &communityv1.ProviderAnswer{Attempt: started.GetAttempt(), State: back.Query().Get("state"), Code: back.Query().Get("code")}
}

func (p *provider) knowsClient(r *http.Request) bool {
	if p.client.Load().registered == post {
		return r.PostFormValue("client_id") == clientID && r.PostFormValue("client_secret") == clientSecret
	}
	id, secret, _ := r.BasicAuth()
	return id == clientID && secret == url.QueryEscape(clientSecret)
}

// redeem spends the code, and then refuses it if the person has a "refusal".
func (p *provider) redeem(w http.ResponseWriter, r *http.Request) {
	p.tokenRequests.Add(1)
	if !p.knowsClient(r) {
		answer(w, http.StatusUnauthorized, claims{"error": "invalid_client"})
		return
	}
	stored, _ := p.grants.LoadAndDelete(r.PostFormValue("code"))
	granted, _ := stored.(grant)
	if reason, refused := granted.person["refusal"]; refused {
		answer(w, http.StatusBadRequest, claims{"error": "invalid_grant", "error_description": reason})
		return
	}
	asked := granted.asked
	if asked.Get("code_challenge_method") != "S256" ||
		asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) ||
		asked.Get("redirect_uri") != r.PostFormValue("redirect_uri") {
		answer(w, http.StatusBadRequest, claims{"error": "invalid_grant"})
		return
	}
	token := claims{"iss": p.URL, "aud": clientID, "nonce": asked.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(token, granted.person)
	payload, err := json.Marshal(token)
	if err != nil {
		panic(err)
	}
	answer(w, http.StatusOK, claims{
		"access_token": "access", "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "key", oidc.RS256, string(payload)),
	})
}

func answer(w http.ResponseWriter, status int, body claims) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		panic(err)
	}
}
