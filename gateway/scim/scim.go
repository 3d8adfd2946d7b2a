// Package scim serves the part of SCIM 2.0 (RFC 7644) that identity providers use for users.
// It translates to ProvisioningService, which has the rules.
//
// It ignores every attribute that Hamlet does not keep, whatever its form. A server that checks requests against
// the schema refuses some of Entra ID's, and with them any deactivation that they carry.
package scim

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

const (
	basePath    = "/scim/v2"
	usersPath   = basePath + "/Users"
	maxPageSize = 200

	userSchema  = "urn:ietf:params:scim:schemas:core:2.0:User"
	listSchema  = "urn:ietf:params:scim:api:messages:2.0:ListResponse"
	errorSchema = "urn:ietf:params:scim:api:messages:2.0:Error"
)

var serviceProviderConfig = json.RawMessage(`{
	"schemas": ["urn:ietf:params:scim:schemas:core:2.0:ServiceProviderConfig"],
	"patch": {"supported": true},
	"filter": {"supported": true, "maxResults": ` + strconv.Itoa(maxPageSize) + `},
	"bulk": {"supported": false, "maxOperations": 0, "maxPayloadSize": 0},
	"changePassword": {"supported": false},
	"sort": {"supported": false},
	"etag": {"supported": false},
	"authenticationSchemes": [{"type": "oauthbearertoken", "name": "Bearer token", "description": "The value of HAMLET_SCIM_TOKEN"}]
}`)

// Server is SCIM's HTTP side.
type Server struct {
	Log     *slog.Logger
	Site    links.Site
	Service communityv1.ProvisioningServiceClient
}

// Route adds the endpoints to a mux.
func (s Server) Route(mux *http.ServeMux) {
	mux.Handle("GET "+usersPath, s.endpoint(s.list))
	mux.Handle("POST "+usersPath, s.endpoint(s.create))
	mux.Handle("GET "+usersPath+"/{id}", s.endpoint(s.get))
	mux.Handle("PUT "+usersPath+"/{id}", s.endpoint(s.replace))
	mux.Handle("PATCH "+usersPath+"/{id}", s.endpoint(s.patch))
	mux.Handle("DELETE "+usersPath+"/{id}", s.endpoint(s.delete))
	mux.Handle("GET "+basePath+"/ServiceProviderConfig", s.endpoint(func(w http.ResponseWriter, _ *http.Request) error {
		return writeJSON(w, http.StatusOK, serviceProviderConfig)
	}))
	mux.Handle(basePath+"/", s.endpoint(func(http.ResponseWriter, *http.Request) error {
		return apierr.New(apierr.NotFound, "SCIM here has only %s. Groups follow the single sign-on provider's claim.", usersPath)
	}))
}

type errorResponse struct {
	Schemas []string `json:"schemas"`
	Status  string   `json:"status"`
	Type    string   `json:"scimType,omitempty"`
	Detail  string   `json:"detail"`
}

// endpoint checks the token before it reads the request, and renders a handler's error as SCIM does.
func (s Server) endpoint(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := s.Service.CheckProvisioningToken(r.Context(), &communityv1.CheckProvisioningTokenRequest{})
		if err == nil {
			err = handle(w, r)
		}
		if err == nil {
			return
		}
		failure := httpserve.Report(r.Context(), s.Log, err)
		status := failure.Code.HTTPStatus()
		response := errorResponse{Schemas: []string{errorSchema}, Status: strconv.Itoa(status), Detail: failure.Message}
		switch {
		case failure.Is(errFilter):
			response.Type = "invalidFilter"
		case failure.Code == apierr.InvalidRequest:
			response.Type = "invalidValue"
		case failure.Code == apierr.Conflict:
			response.Type = "uniqueness"
		case failure.Code == apierr.Unauthenticated:
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		_ = writeJSON(w, status, response)
	})
}

func writeJSON[T user | userList | errorResponse | json.RawMessage](w http.ResponseWriter, status int, body T) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/scim+json")
	w.WriteHeader(status)
	_, _ = w.Write(encoded)
	return nil
}
