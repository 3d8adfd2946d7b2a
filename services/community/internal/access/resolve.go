// Package access authenticates credentials and decides what a caller may see.
// Nothing is cached, so a permission change applies from the next request.
//
// A caller's "standing" is the row that these decisions use: their account, key, role, ban and groups in one community.
package access

import (
	"context"
	"errors"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/secret"
)

// Service implements AccessService.
type Service struct {
	// DB has its own connection pool, so that slow queries cannot block authentication.
	DB     *db.Queries
	Limits *ratelimit.Limits
}

// ErrInvalidCredential deliberately does not say why the credential is invalid.
var ErrInvalidCredential = apierr.New(apierr.Unauthenticated,
	"This credential is unknown, expired, revoked or disabled. Send a live one as `Authorization: Bearer …`.").
	WithPageMessage("Your sign-in has ended. Sign in in another tab, and then send this again.")

// ResolveCaller also applies the rate limit, once per request on every transport.
// A request with an invalid credential counts against its IP address.
func (s *Service) ResolveCaller(ctx context.Context, req *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
	caller, err := s.resolve(ctx, req)
	if err != nil && !errors.Is(err, ErrInvalidCredential) {
		return nil, err
	}
	if limitErr := s.Limits.Charge(ctx, authz.Caller{Caller: caller}, req.GetBudget()); limitErr != nil {
		return nil, limitErr
	}
	return caller, err
}

func (s *Service) resolve(ctx context.Context, req *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
	caller, standing, err := s.authenticate(ctx, req.GetCommunity())
	if err != nil {
		return nil, err
	}
	if req.GetNetwork() {
		caller.NetworkVersion, err = s.DB.GetNetworkVersion(ctx)
		if err != nil {
			return nil, err
		}
		applyNetworkAccess(caller, req.GetCommunity(), standing)
		return caller, nil
	}
	if standing.LastSeenIsStale {
		if err := s.DB.RecordVisit(ctx, *standing.CommunityID, caller.GetActorId()); err != nil {
			return nil, err
		}
	}
	applyMembership(caller, req.GetCommunity(), standing)
	return caller, nil
}

// authenticate identifies the caller and loads their standing. It does not fill in their role or community.
func (s *Service) authenticate(ctx context.Context, community string) (*accessv1.Caller, db.GetStandingRow, error) {
	from := origin.From(ctx)
	if from.Authorization == "" {
		standing, err := s.DB.GetStanding(ctx, db.GetStandingParams{Community: community})
		return &accessv1.Caller{}, standing, err
	}
	standing, err := s.DB.GetStanding(ctx, db.GetStandingParams{KeyHash: secret.Hash(from.Bearer()), Community: community})
	if err != nil {
		return nil, standing, err
	}
	if standing.KeyID != nil && standing.LastUsedIsStale {
		if err := s.DB.RecordKeyUse(ctx, *standing.KeyID); err != nil {
			return nil, standing, err
		}
	}
	if !standing.Active {
		return nil, standing, ErrInvalidCredential
	}
	if *standing.KeyKind == secret.OAuthGrant {
		// An access token works only at the MCP server for which it was issued.
		if from.Transport != origin.MCP || nullable.OrZero(standing.CommunityID) != *standing.AgentCommunityID {
			return nil, standing, ErrInvalidCredential
		}
		standing.Scopes = commonScopes(standing.Scopes, standing.KeyScopes)
	}
	return &accessv1.Caller{
		Credential: credentialOf(*standing.KeyKind, standing.KeyScopes),
		ActorId:    *standing.ActorID,
		KeyId:      *standing.KeyID,
	}, standing, nil
}

func commonScopes(agents, credentials []string) []string {
	return slices.DeleteFunc(agents, func(scope string) bool { return !slices.Contains(credentials, scope) })
}

func credentialOf(kind string, scopes []string) accessv1.Credential {
	switch {
	case kind == secret.AgentKey, kind == secret.OAuthGrant:
		return accessv1.Credential_CREDENTIAL_AGENT_KEY
	case kind == secret.SignIn:
		return accessv1.Credential_CREDENTIAL_SIGN_IN
	case slices.Contains(scopes, secret.ScopeAPI):
		return accessv1.Credential_CREDENTIAL_API_KEY
	default:
		return accessv1.Credential_CREDENTIAL_NETWORK_KEY
	}
}

func (s *Service) ResolveRequester(ctx context.Context, req *accessv1.ResolveRequesterRequest) (*accessv1.Caller, error) {
	requester, err := Requester(ctx, s.DB, req.GetCause(), req.GetCommunity())
	return requester.Caller, err
}

// Requester returns the author of a held write, with their current permissions.
// It checks the actor and not the key, so rotating a key does not invalidate held writes.
func Requester(ctx context.Context, q *db.Queries, cause *eventsv1.Cause, community string) (authz.Caller, error) {
	caller := &accessv1.Caller{
		Credential: accessv1.Credential_CREDENTIAL_AGENT_KEY,
		ActorId:    cause.GetActor().GetId(),
		KeyId:      cause.GetKeyId(),
	}
	standing, err := q.GetStanding(ctx, db.GetStandingParams{ActorID: &caller.ActorId, Community: community})
	if err != nil {
		return authz.Caller{}, err
	}
	if !standing.Active {
		return authz.Caller{}, apierr.New(apierr.Forbidden, "The requester has been disabled or removed.")
	}
	// A person's write is held only if it came through the network.
	if standing.AgentCommunityID == nil {
		caller.Credential = accessv1.Credential_CREDENTIAL_NETWORK_KEY
		applyNetworkAccess(caller, community, standing)
	} else {
		applyMembership(caller, community, standing)
	}
	return authz.Caller{Caller: caller}, nil
}

// Recheck refreshes the context's caller in place, and applies the RPC's rule again.
// A write calls it once it has the community's lock, since the caller may have been demoted or removed while it waited.
func Recheck(ctx context.Context, q *db.Queries) error {
	rule, isRPC := authz.RuleFrom(ctx)
	if !isRPC || rule.IsInternal() {
		return nil
	}
	caller := authz.CallerFrom(ctx)
	slug := caller.CommunitySlug()
	standing, err := q.GetStanding(ctx, db.GetStandingParams{ActorID: nullable.IfSet(caller.GetActorId()), Community: slug})
	standing.Scopes = commonScopes(standing.Scopes, caller.GetScopes()) // An access token may have fewer than its agent.
	switch {
	case err != nil:
		return err
	case !standing.Active && !caller.IsAnonymous():
		return ErrInvalidCredential
	case rule.Network:
		applyNetworkAccess(caller.Caller, slug, standing)
	default:
		applyMembership(caller.Caller, slug, standing)
	}
	return rule.Check(caller)
}
