package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/egress"
)

const (
	maxDocumentBytes = 16 << 10
	documentTimeout  = 5 * time.Second
)

// document is a client's metadata, served at the URL that is its id.
type document struct {
	ClientID     string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
	AuthMethods  []string `json:"token_endpoint_auth_methods_supported"`
}

func isDocumentURL(clientID string) bool { return strings.HasPrefix(clientID, "https://") }

// fetchClient runs only for someone who is signed in, so that an anonymous caller cannot make Hamlet send requests.
func (s *Service) fetchClient(ctx context.Context, id string) (client, error) {
	refuse := func(problem string) (client, error) {
		return client{}, apierr.OAuth("invalid_client", "The client's metadata document, %s, %s.", id, problem)
	}
	u, err := url.Parse(id)
	if err != nil || !isPlainASCII(id) || u.User != nil || strings.Contains(id, "#") || len(u.Path) < 2 || path.Clean(u.Path) != u.Path {
		return refuse("must have a plain path, and no user name or fragment")
	}
	if err := s.Limits.ChargeClientLookup(ctx, authz.CallerFrom(ctx).GetActorId()); err != nil {
		return client{}, err
	}
	found, err := s.fetchDocument(ctx, id)
	switch {
	case errors.Is(err, egress.ErrNotPublic):
		return refuse(egress.ErrNotPublic.Error() + "; the operator can allow it with HAMLET_OAUTH_ALLOW_CIDRS")
	case err != nil:
		s.Log.WarnContext(ctx, "fetching an OAuth client's metadata document failed", "client_id", id, "error", err)
		return refuse("could not be read. If Hamlet cannot reach the internet, its operator should set HAMLET_OAUTH_CLIENT_DOCUMENTS=false")
	case found.ClientID != id:
		return refuse("has another client_id")
	case found.AuthMethod != "" && found.AuthMethod != "none" && !slices.Contains(found.AuthMethods, "none"):
		return refuse(`must allow the token_endpoint_auth_method "none"`)
	default:
		return client{id: id, name: displayName(found.Name), redirectURIs: found.RedirectURIs, host: u.Host}, nil
	}
}

func (s *Service) fetchDocument(ctx context.Context, address string) (found document, err error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return found, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.Documents.Do(request)
	if err != nil {
		return found, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return found, fmt.Errorf("its status is %d", response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxDocumentBytes)).Decode(&found); err != nil {
		return found, fmt.Errorf("decode up to %d bytes of JSON: %w", maxDocumentBytes, err)
	}
	return found, nil
}
