package oauth

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/keys"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const codeTTL = 5 * time.Minute

var s256Challenge = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

// authorization is a request whose client and redirect are known to belong together.
type authorization struct {
	client      client
	redirectURI string
	redirect    *url.URL
	state       string
	issuer      string

	community string
	scopes    []string
	// problem is what is wrong with the rest of the request, if anything. The client is told of it.
	problem *apierr.Error
}

func (s *Service) CheckAuthorization(ctx context.Context, req *communityv1.CheckAuthorizationRequest) (*communityv1.Consent, error) {
	a, err := s.parse(ctx, req)
	if err != nil {
		return nil, err
	}
	if a.problem != nil {
		return &communityv1.Consent{Invalid: true, RefusalUrl: a.refusal(a.problem)}, nil //nolint:nilerr // It is for the client.
	}
	consent := &communityv1.Consent{
		RefusalUrl:    a.refusal(apierr.OAuth("access_denied", "The person declined.")),
		ClientName:    a.client.name,
		ClientHost:    a.client.host,
		CommunitySlug: a.community,
		Scopes:        a.scopes,
	}
	consent.RedirectHost, consent.RedirectIsLocal = destination(a.redirect)
	return consent, nil
}

func (s *Service) Authorize(ctx context.Context, req *communityv1.AuthorizeRequest) (*communityv1.AuthorizeResponse, error) {
	a, err := s.parse(ctx, req.GetRequest())
	scopes := write.Distinct(req.GetScopes())
	switch {
	case err != nil:
		return nil, err
	case a.problem != nil:
		return nil, a.problem
	case a.community != req.GetCommunity():
		return nil, apierr.Invalid("request.resource", "must be this community's MCP server")
	case len(scopes) == 0:
		return nil, apierr.Invalid("scopes", "must include at least one")
	case !isSubset(scopes, a.scopes):
		return nil, apierr.Invalid("scopes", "must be among those that the client asked for")
	}
	code := secret.New("")
	err = s.Writer.Do(ctx, func(tx *write.Tx) error {
		agentID, err := s.AgentFor(ctx, tx, a.client.id, a.client.name, scopes)
		if err != nil {
			return err
		}
		// Nobody learns this key's first secret, and it expires with the code.
		key, err := keys.Issue(ctx, tx.Queries, db.InsertKeyParams{
			ActorID: agentID, Kind: secret.OAuthGrant, Name: a.client.name, Scopes: scopes, ExpiresAt: new(time.Now().Add(codeTTL)),
		})
		if err != nil {
			return err
		}
		host, _ := destination(a.redirect)
		tx.Audit(ctx, "key.created", key.GetId(), write.Details{
			"agent_id":      agentID,
			"client_id":     a.client.id,
			"redirect_host": host,
			"scopes":        strings.Join(scopes, ","),
		})
		if err := tx.KeepClient(ctx, a.client.id); err != nil {
			return err
		}
		return tx.InsertGrant(ctx, db.InsertGrantParams{
			KeyID:         key.GetId(),
			Scopes:        scopes,
			RedirectUri:   a.redirectURI,
			CodeHash:      secret.Hash(code),
			CodeChallenge: req.GetRequest().GetCodeChallenge(),
		})
	})
	if err != nil {
		return nil, err
	}
	return &communityv1.AuthorizeResponse{RedirectUrl: a.response(url.Values{"code": {code}})}, nil
}

func (s *Service) parse(ctx context.Context, req *communityv1.CheckAuthorizationRequest) (a authorization, err error) {
	a = authorization{
		state:     req.GetState(),
		issuer:    s.Site.Issuer(),
		community: s.Site.CommunityOfResource(req.GetResource()),
		scopes:    requestedScopes(req.GetScope(), apischema.Scopes()),
	}
	a.client, err = s.findClient(ctx, req.GetClientId())
	if err != nil {
		return a, err
	}
	a.redirectURI, a.redirect, err = a.client.redirect(req.GetRedirectUri())
	switch {
	case req.GetResponseType() != "code":
		a.problem = apierr.OAuth("unsupported_response_type", "response_type must be code.")
	case req.GetCodeChallengeMethod() != "S256" || !s256Challenge.MatchString(req.GetCodeChallenge()):
		a.problem = apierr.OAuth("invalid_request", "PKCE is required: send a code_challenge, with the code_challenge_method S256.")
	case a.community == "":
		a.problem = apierr.OAuth("invalid_target", "resource must be a community's MCP server, such as %s.", s.Site.OAuthMCP("demo"))
	case len(a.scopes) == 0:
		a.problem = apierr.OAuth("invalid_scope", "scope must include some of: %s.", strings.Join(apischema.Scopes(), " "))
	}
	return a, err
}

// genericScopes are those that clients ask of any server. They mean nothing here: every grant has a refresh token.
var genericScopes = []string{"offline_access", "openid", "profile", "email"}

// requestedScopes ignores the scopes that Hamlet does not have. Asking for none, or only for generic ones, asks for the defaults.
func requestedScopes(scope string, defaults []string) []string {
	named := slices.DeleteFunc(strings.Fields(scope), func(name string) bool { return slices.Contains(genericScopes, name) })
	if len(named) == 0 {
		return defaults
	}
	return slices.DeleteFunc(slices.Clone(apischema.Scopes()), func(name string) bool { return !slices.Contains(named, name) })
}

func isSubset(scopes, of []string) bool {
	return !slices.ContainsFunc(scopes, func(scope string) bool { return !slices.Contains(of, scope) })
}

func (a authorization) refusal(problem *apierr.Error) string {
	return a.response(url.Values{"error": {problem.OAuthCode()}, "error_description": {problem.Message}})
}

// response names the issuer (RFC 9207), so that a client with several servers cannot be made to mix them up.
func (a authorization) response(parameters url.Values) string {
	parameters.Set("iss", a.issuer)
	if a.state != "" {
		parameters.Set("state", a.state)
	}
	if strings.Contains(a.redirectURI, "?") {
		return a.redirectURI + "&" + parameters.Encode()
	}
	return a.redirectURI + "?" + parameters.Encode()
}
