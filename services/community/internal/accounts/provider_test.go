package accounts_test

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

	"github.com/hamlet/hamlet/internal/settings"
)

const clientID, clientSecret = "hamlet", "the client's secret"

type claims = map[string]any

// provider is an OpenID Connect provider on loopback, at which the last person given to it is signed in.
type provider struct {
	*httptest.Server
	key    *rsa.PrivateKey
	person atomic.Pointer[claims]
	grants sync.Map // each code's authorization request
	down   atomic.Bool
}

func startProvider(t *testing.T) *provider {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	p, mux := &provider{key: key}, http.NewServeMux()
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)

	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	mux.Handle("GET /keys", keys)
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.redeem)
	mux.HandleFunc("GET /userinfo", func(w http.ResponseWriter, _ *http.Request) {
		person := *p.person.Load()
		profile := claims{"sub": person["sub"]}
		extra, _ := person["userinfo"].(claims)
		maps.Copy(profile, extra)
		answer(w, http.StatusOK, profile)
	})
	return p
}

func (p *provider) configure(s *settings.Settings) {
	s.OIDCIssuer, s.OIDCClientID, s.OIDCClientSecret = p.URL, clientID, clientSecret
}

func (p *provider) describe(w http.ResponseWriter, _ *http.Request) {
	if p.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	answer(w, http.StatusOK, claims{
		"issuer": p.URL, "jwks_uri": p.URL + "/keys",
		"authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token", "userinfo_endpoint": p.URL + "/userinfo",
	})
}

// authorize lets a person's "callback" replace parts of the query that it sends back.
func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked, code := r.URL.Query(), rand.Text()
	p.grants.Store(code, asked)
	back := url.Values{"code": {code}, "state": {asked.Get("state")}}
	changes, _ := (*p.person.Load())["callback"].(url.Values)
	maps.Copy(back, changes)
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *provider) redeem(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("client_id") != clientID || r.PostFormValue("client_secret") != clientSecret {
		answer(w, http.StatusUnauthorized, claims{"error": "invalid_client"})
		return
	}
	grant, _ := p.grants.LoadAndDelete(r.PostFormValue("code"))
	asked, _ := grant.(url.Values)
	if asked.Get("code_challenge_method") != "S256" || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) ||
		asked.Get("redirect_uri") != r.PostFormValue("redirect_uri") {
		answer(w, http.StatusBadRequest, claims{"error": "invalid_grant"})
		return
	}
	token := claims{"iss": p.URL, "aud": clientID, "nonce": asked.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(token, *p.person.Load())
	payload, err := json.Marshal(token)
	if err != nil {
		panic(err)
	}
	answer(w, http.StatusOK, claims{"access_token": "access", "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "key", oidc.RS256, string(payload))})
}

func answer(w http.ResponseWriter, status int, body claims) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		panic(err)
	}
}
