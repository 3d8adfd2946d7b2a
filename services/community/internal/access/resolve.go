// Package access says who a credential is, and what that caller may see.
// Nothing is cached, so every change of permission counts from the next request.
package access

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/nullable"
	"github.com/hamlet/hamlet/internal/origin"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Service implements AccessService.
type Service struct {
	// DB has connections of its own, which slow work cannot take.
	DB     *db.Queries
	Limits *Limits
}

var errDeadCredential = apierr.New(apierr.Unauthenticated,
	"This credential is unknown, expired, revoked or disabled. Send a live one as `Authorization: Bearer …`.")

// ResolveCaller is where every request is charged, once, whatever its door. A dead credential counts against its address.
func (s *Service) ResolveCaller(ctx context.Context, req *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
	caller, err := s.resolve(ctx, req)
	if err != nil && !errors.Is(err, errDeadCredential) {
		return nil, err
	}
	return caller, cmp.Or(s.Limits.charge(ctx, authz.Caller{Caller: caller}, req.GetBudget()), err)
}

func (s *Service) resolve(ctx context.Context, req *accessv1.ResolveCallerRequest) (*accessv1.Caller, error) {
	caller, err := s.authenticate(ctx)
	if err != nil {
		return nil, err
	}
	standing, err := s.DB.GetStanding(ctx, nullable.IfSet(caller.GetActorId()), req.GetCommunity())
	if err != nil {
		return nil, err
	}
	if caller.GetActorId() != "" && !standing.Active {
		return nil, errDeadCredential
	}
	if req.GetNetwork() {
		if caller.NetworkVersion, err = s.DB.GetNetworkVersion(ctx); err != nil {
			return nil, err
		}
		return caller, placeOnNetwork(ctx, s.DB, caller, req.GetCommunity(), standing)
	}
	if standing.VisitIsNews {
		if err := s.DB.RecordVisit(ctx, *standing.CommunityID, caller.GetActorId()); err != nil {
			return nil, err
		}
	}
	return caller, place(ctx, s.DB, caller, req.GetCommunity(), standing)
}

// authenticate returns a caller who is not yet placed in a community.
func (s *Service) authenticate(ctx context.Context) (*accessv1.Caller, error) {
	from := origin.From(ctx)
	if from.Authorization == "" {
		return &accessv1.Caller{}, nil
	}
	key, err := s.DB.FindKey(ctx, Hash(from.Bearer()))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errDeadCredential
	}
	if err != nil {
		return nil, err
	}
	if key.UseIsNews {
		if err := s.DB.RecordKeyUse(ctx, key.ID); err != nil {
			return nil, err
		}
	}
	return &accessv1.Caller{Credential: credentialOf(key), ActorId: key.ActorID, KeyId: key.ID}, nil
}

func credentialOf(key db.FindKeyRow) accessv1.Credential {
	switch {
	case key.Kind == AgentKey:
		return accessv1.Credential_CREDENTIAL_AGENT_KEY
	case key.Kind == SignIn:
		return accessv1.Credential_CREDENTIAL_SIGN_IN
	case slices.Contains(key.Scopes, ScopeAPI):
		return accessv1.Credential_CREDENTIAL_API_KEY
	default:
		return accessv1.Credential_CREDENTIAL_NETWORK_KEY
	}
}

func (s *Service) ResolveRequester(ctx context.Context, req *accessv1.ResolveRequesterRequest) (*accessv1.Caller, error) {
	requester, err := Requester(ctx, s.DB, req.GetCause(), req.GetCommunity())
	return requester.Caller, err
}

// Requester is the author of a held write, as they stand now. It is they who are
// checked again, and not their key, so rotating a key spoils nothing.
func Requester(ctx context.Context, q *db.Queries, cause *eventsv1.Cause, community string) (authz.Caller, error) {
	caller := &accessv1.Caller{Credential: accessv1.Credential_CREDENTIAL_AGENT_KEY, ActorId: cause.GetActor().GetId(), KeyId: cause.GetKeyId()}
	standing, err := q.GetStanding(ctx, &caller.ActorId, community)
	if err != nil {
		return authz.Caller{}, err
	}
	if !standing.Active {
		return authz.Caller{}, apierr.New(apierr.Forbidden, "The requester has been disabled or removed.")
	}
	// A person's write is held only if it came through the network.
	if cause.GetActor().GetKind() == "person" {
		caller.Credential = accessv1.Credential_CREDENTIAL_NETWORK_KEY
		return authz.Caller{Caller: caller}, placeOnNetwork(ctx, q, caller, community, standing)
	}
	return authz.Caller{Caller: caller}, place(ctx, q, caller, community, standing)
}

// Recheck brings the context's caller up to date, in place, and applies the call's rule again. A write
// needs it after waiting for its community's turn, in which the caller may have been demoted or removed.
func Recheck(ctx context.Context, q *db.Queries) error {
	rule, isRPC := authz.RuleFrom(ctx)
	if !isRPC {
		return nil
	}
	caller := authz.CallerFrom(ctx)
	slug := caller.CommunitySlug()
	standing, err := q.GetStanding(ctx, nullable.IfSet(caller.GetActorId()), slug)
	switch {
	case err != nil:
	case !standing.Active:
		err = errDeadCredential
	case rule.Network:
		err = placeOnNetwork(ctx, q, caller.Caller, slug, standing)
	default:
		err = place(ctx, q, caller.Caller, slug, standing)
	}
	if err != nil {
		return err
	}
	return rule.Check(caller)
}
