package accounts

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/hamlet/hamlet/internal/api/apierr"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// Provider is an OpenID Connect provider. It is first contacted when someone signs in, so its outage affects nothing else.
type Provider struct {
	Log                            *slog.Logger
	Issuer, ClientID, ClientSecret string
	CallbackURL                    string
	// AllowedDomains are those whose verified addresses need no invitation, in lower case. "*" is everyone.
	AllowedDomains []string
	// GroupsClaim names the claim that lists a person's groups, if they are used.
	GroupsClaim string

	discovered atomic.Pointer[endpoints]
}

type endpoints struct {
	*oidc.Provider
	oauth         *oauth2.Config
	groupsClaim   string
	authStyles    []oauth2.AuthStyle
	acceptedStyle atomic.Pointer[oauth2.AuthStyle]
}

var providerClient = &http.Client{Timeout: 5 * time.Second}

// attempt is the secret of one sign-in attempt, and also its PKCE verifier. The state and the nonce are hashes of it,
// so replicas store nothing, and seeing the URLs is not enough to finish the sign-in.
type attempt string

func (a attempt) state() string { return oauth2.S256ChallengeFromVerifier("state " + string(a)) }
func (a attempt) nonce() string { return oauth2.S256ChallengeFromVerifier("nonce " + string(a)) }

// discover caches only a success, so after a failure the next sign-in tries again.
func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if p == nil {
		return nil, apierr.New(apierr.Conflict, "Single sign-on is not set up here.")
	}
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, providerClient), p.Issuer)
	if err != nil {
		return nil, p.unavailable(ctx, err)
	}
	styles, err := authStyles(provider)
	if err != nil {
		return nil, p.unavailable(ctx, err)
	}
	found := &endpoints{Provider: provider, authStyles: styles, groupsClaim: p.GroupsClaim, oauth: &oauth2.Config{
		ClientID:     p.ClientID,
		ClientSecret: p.ClientSecret,
		RedirectURL:  p.CallbackURL,
		Endpoint:     provider.Endpoint(),
		Scopes:       p.scopes(provider),
	}}
	p.discovered.Store(found)
	return found, nil
}

// scopes includes "groups" only if the provider lists it. Okta and Dex need it, and Entra ID refuses it.
func (p *Provider) scopes(provider *oidc.Provider) []string {
	scopes := []string{oidc.ScopeOpenID, "profile", "email"}
	var metadata struct {
		Scopes []string `json:"scopes_supported"`
	}
	if p.GroupsClaim != "" && provider.Claims(&metadata) == nil && slices.Contains(metadata.Scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	return scopes
}

func (p *Provider) start(ctx context.Context) (*communityv1.StartSingleSignOnResponse, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	secret := attempt(oauth2.GenerateVerifier())
	return &communityv1.StartSingleSignOnResponse{
		Url:     provider.oauth.AuthCodeURL(secret.state(), oidc.Nonce(secret.nonce()), oauth2.S256ChallengeOption(string(secret))),
		Attempt: string(secret),
	}, nil
}

// identify redeems the callback's code, and returns the verified identity.
func (p *Provider) identify(ctx context.Context, answer *communityv1.ProviderAnswer) (who identity, err error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return who, err
	}
	// The state is checked first, so that a forged link cannot show its own text as the provider's error.
	secret := attempt(answer.GetAttempt())
	if answer.GetState() != secret.state() {
		return who, apierr.New(apierr.Forbidden, "This is not the sign-in that this browser last began. Start again.")
	}
	if answer.GetError() != "" {
		return who, p.refused(ctx, answer.GetError(), answer.GetErrorDescription())
	}
	ctx = oidc.ClientContext(ctx, providerClient)
	tokens, err := provider.exchange(ctx, answer.GetCode(), secret)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		return who, p.refused(ctx, refusal.ErrorCode, refusal.ErrorDescription)
	}
	if err != nil {
		return who, p.unavailable(ctx, err)
	}
	who, err = provider.verify(ctx, tokens, secret)
	if err != nil {
		return who, p.unverified(ctx, err)
	}
	// The standard lets a provider omit the profile from the ID token. Okta omits only whether the address is verified.
	isComplete := who.Email != "" && who.verification() != claimAbsent && (p.GroupsClaim == "" || who.groups != nil)
	if isComplete || provider.UserInfoEndpoint() == "" {
		return who, nil
	}
	completed, err := provider.addUserInfo(ctx, tokens, who)
	if err != nil {
		p.Log.WarnContext(ctx, "the single sign-on provider's user info failed, so only its ID token is used", "error", err)
		who.userInfoFailed = true
		return who, nil
	}
	if completed.Subject != who.Subject {
		return who, p.unverified(ctx, errors.New("the user info is another subject's"))
	}
	return completed, nil
}

func (e *endpoints) verify(ctx context.Context, tokens *oauth2.Token, secret attempt) (who identity, err error) {
	signed, _ := tokens.Extra("id_token").(string)
	token, err := e.Verifier(&oidc.Config{ClientID: e.oauth.ClientID}).Verify(ctx, signed)
	switch {
	case err != nil:
		return who, err
	case token.Nonce != secret.nonce():
		return who, errors.New("the ID token has another attempt's nonce")
	case token.Subject == "":
		return who, errors.New("the ID token has no subject")
	}
	err = who.read(token, e.groupsClaim)
	return who, err
}

func (e *endpoints) addUserInfo(ctx context.Context, tokens *oauth2.Token, who identity) (identity, error) {
	info, err := e.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return who, err
	}
	if info.Subject == "" {
		return who, errors.New("it names no subject")
	}
	err = who.read(info, e.groupsClaim)
	return who, err
}

func (p *Provider) unverified(ctx context.Context, cause error) error {
	p.Log.WarnContext(ctx, "the single sign-on provider's answer was refused", "error", cause)
	return apierr.New(apierr.Forbidden, "The single sign-on provider's answer could not be verified. Hamlet's log tells its operator why.")
}

func (p *Provider) unavailable(ctx context.Context, cause error) error {
	p.Log.ErrorContext(ctx, "the single sign-on provider is unavailable", "error", cause)
	return apierr.New(apierr.Internal, "The single sign-on provider is not answering as it should. "+
		"Try again soon; Hamlet's log tells its operator why.")
}

func (p *Provider) refused(ctx context.Context, code, description string) error {
	if description != "" {
		code += ": " + description
	}
	reason := fmt.Sprintf("%.400s", code)
	p.Log.WarnContext(ctx, "the single sign-on provider refused a sign-in", "error", reason)
	return apierr.New(apierr.Forbidden, "The single sign-on provider refused (%s).", reason)
}
