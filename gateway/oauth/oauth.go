// Package oauth serves the endpoints that an OAuth client calls by itself. The consent page is among the web pages,
// and the rules are in the community service.
package oauth

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/api/jsonwire"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	registerPath = links.IssuerPath + "/register"
	tokenPath    = links.IssuerPath + "/token"
	revokePath   = links.IssuerPath + "/revoke"
	metadataPath = "/.well-known/oauth-authorization-server"
)

var (
	grantTypes    = []string{"authorization_code", "refresh_token"}
	responseTypes = []string{"code"}
)

// Server is the authorization server's HTTP side.
type Server struct {
	Log     *slog.Logger
	Site    links.Site
	Service communityv1.OAuthServiceClient
	// OfferDocuments invites clients to use a metadata document in place of registering.
	OfferDocuments bool
}

// Route adds the endpoints to a mux.
func (s Server) Route(mux *http.ServeMux) {
	mux.HandleFunc("GET "+metadataPath+links.IssuerPath, s.metadata)
	mux.HandleFunc("GET "+links.IssuerPath+metadataPath, s.metadata) // Some clients append the name, against RFC 8414.
	mux.Handle("POST "+registerPath, s.endpoint(s.register))
	mux.Handle("POST "+tokenPath, s.endpoint(s.token))
	mux.Handle("POST "+revokePath, s.endpoint(s.revoke))
}

type metadata struct {
	Issuer                string   `json:"issuer"`
	AuthorizationEndpoint string   `json:"authorization_endpoint"`
	TokenEndpoint         string   `json:"token_endpoint"`
	RegistrationEndpoint  string   `json:"registration_endpoint"`
	RevocationEndpoint    string   `json:"revocation_endpoint"`
	Scopes                []string `json:"scopes_supported"`
	ResponseTypes         []string `json:"response_types_supported"`
	GrantTypes            []string `json:"grant_types_supported"`
	ChallengeMethods      []string `json:"code_challenge_methods_supported"`
	TokenAuthMethods      []string `json:"token_endpoint_auth_methods_supported"`
	RevocationAuthMethods []string `json:"revocation_endpoint_auth_methods_supported"`
	SendsIssuer           bool     `json:"authorization_response_iss_parameter_supported"`
	TakesDocuments        bool     `json:"client_id_metadata_document_supported"`
}

func (s Server) metadata(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, metadata{
		Issuer:                s.Site.Issuer(),
		AuthorizationEndpoint: s.Site.Path(links.AuthorizePath),
		TokenEndpoint:         s.Site.Path(tokenPath),
		RegistrationEndpoint:  s.Site.Path(registerPath),
		RevocationEndpoint:    s.Site.Path(revokePath),
		Scopes:                append([]string{"offline_access"}, apischema.Scopes()...),
		ResponseTypes:         responseTypes,
		GrantTypes:            grantTypes,
		ChallengeMethods:      []string{"S256"},
		TokenAuthMethods:      []string{"none"},
		RevocationAuthMethods: []string{"none"},
		SendsIssuer:           true,
		TakesDocuments:        s.OfferDocuments,
	})
}

type registration struct {
	ClientID      string   `json:"client_id"`
	Name          string   `json:"client_name"`
	RedirectURIs  []string `json:"redirect_uris"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

// register makes every client a public one, whatever it asks for, as RFC 7591 allows.
func (s Server) register(w http.ResponseWriter, r *http.Request) error {
	var asked registration
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		return apierr.OAuth("invalid_client_metadata", "The body must be a JSON object with redirect_uris, a list of strings.")
	}
	client, err := s.Service.RegisterClient(r.Context(), &communityv1.RegisterClientRequest{
		ClientName: asked.Name, RedirectUris: asked.RedirectURIs,
	})
	if err != nil && len(apierr.From(err).Violations) > 0 {
		return apierr.OAuth("invalid_client_metadata", "%s", apierr.From(err).Message)
	}
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusCreated, registration{
		ClientID:      client.GetClientId(),
		Name:          client.GetClientName(),
		RedirectURIs:  client.GetRedirectUris(),
		AuthMethod:    "none",
		GrantTypes:    grantTypes,
		ResponseTypes: responseTypes,
	})
	return nil
}

func (s Server) token(w http.ResponseWriter, r *http.Request) error {
	request := &communityv1.IssueTokensRequest{}
	if err := readForm(r, request); err != nil {
		return err
	}
	tokens, err := s.Service.IssueTokens(r.Context(), request)
	if err != nil {
		return err
	}
	writeJSON(w, http.StatusOK, tokens)
	return nil
}

func (s Server) revoke(_ http.ResponseWriter, r *http.Request) error {
	request := &communityv1.RevokeTokenRequest{}
	if err := readForm(r, request); err != nil {
		return err
	}
	_, err := s.Service.RevokeToken(r.Context(), request)
	return err
}

func readForm(r *http.Request, request proto.Message) error {
	if err := r.ParseForm(); err != nil || len(r.PostForm) == 0 {
		return apierr.OAuth("invalid_request", "Send the parameters in the body, as application/x-www-form-urlencoded.")
	}
	// Some libraries send a public client's id this way, with an empty secret.
	if escaped, _, sent := r.BasicAuth(); sent && !r.PostForm.Has("client_id") {
		id, _ := url.QueryUnescape(escaped)
		r.PostForm.Set("client_id", id)
	}
	return jsonwire.DecodeForm(r.PostForm, request)
}

type errorResponse struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// endpoint renders a handler's error as OAuth does.
func (s Server) endpoint(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return httpserve.LimitBody(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		err := handle(w, r)
		if err == nil {
			return
		}
		failure := httpserve.Report(r.Context(), s.Log, err)
		if failure.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(failure.RetryAfter.Seconds())))
		}
		writeJSON(w, failure.Code.HTTPStatus(), errorResponse{failure.OAuthCode(), failure.Message})
	}))
}

func writeJSON[T metadata | registration | errorResponse | *communityv1.Tokens](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // These types always encode, so only the connection can fail.
}
