package accounts

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// authStyles returns the client authentication methods that the provider supports, the standard's default first.
func authStyles(provider *oidc.Provider) (styles []oauth2.AuthStyle, err error) {
	var metadata struct {
		Methods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err := provider.Claims(&metadata); err != nil {
		return nil, err
	}
	supports := func(method string) bool {
		return len(metadata.Methods) == 0 || slices.Contains(metadata.Methods, method)
	}
	if supports("client_secret_basic") {
		styles = append(styles, oauth2.AuthStyleInHeader)
	}
	if supports("client_secret_post") {
		styles = append(styles, oauth2.AuthStyleInParams)
	}
	if len(styles) == 0 {
		return nil, fmt.Errorf("it takes neither client_secret_basic nor client_secret_post, only %q", metadata.Methods)
	}
	return styles, nil
}

// exchange redeems an authorization code. A provider that supports both styles may allow a client only one of them,
// so the second is tried if client authentication fails, which leaves the code unused.
// The auto-detection in x/oauth2 would retry after any failure.
func (e *endpoints) exchange(ctx context.Context, code string, secret attempt) (tokens *oauth2.Token, err error) {
	styles := e.authStyles
	if accepted := e.acceptedStyle.Load(); accepted != nil {
		styles = []oauth2.AuthStyle{*accepted}
	}
	config := *e.oauth
	for _, style := range styles {
		config.Endpoint.AuthStyle = style
		tokens, err = config.Exchange(ctx, code, oauth2.VerifierOption(string(secret)))
		if err == nil {
			e.acceptedStyle.Store(&style)
			return tokens, nil
		}
		if !isClientAuthError(err) {
			return nil, err
		}
	}
	e.acceptedStyle.Store(nil)
	return nil, err
}

func isClientAuthError(err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok || refusal.ErrorCode == "invalid_grant" {
		return false
	}
	return refusal.ErrorCode == "invalid_client" || refusal.Response.StatusCode == http.StatusUnauthorized
}
