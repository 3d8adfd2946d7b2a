package oauth

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const accessTokenTTL = time.Hour

var (
	errInvalidGrant = apierr.OAuth("invalid_grant", "This code or refresh token is unknown, expired, revoked or another client's.")
	errReused       = apierr.OAuth("invalid_grant",
		"This code or refresh token has been used before, so its grant is revoked. Connect again.")
)

// A refresh token is its grant's family, a dot, and a secret that changes at each use.
func familyOf(refreshToken string) string {
	family, _, _ := strings.Cut(refreshToken, ".")
	return family
}

func (s *Service) IssueTokens(ctx context.Context, req *communityv1.IssueTokensRequest) (tokens *communityv1.Tokens, err error) {
	if err := s.Limits.Charge(ctx, authz.Caller{}, apiv1.Budget_BUDGET_READS); err != nil {
		return nil, err
	}
	lookup, err := lookupOf(req)
	if err != nil {
		return nil, err
	}
	// This error makes a client register again.
	if id := req.GetClientId(); !isDocumentURL(id) {
		if _, err := s.findClient(ctx, id); err != nil {
			return nil, err
		}
	}
	var grant db.GetGrantRow
	err = s.Writer.Personal(ctx, func(q *db.Queries) (err error) {
		grant, err = lockGrant(ctx, q, lookup)
		if err != nil {
			return err
		}
		if err := s.checkGrant(ctx, q, grant, req); err != nil {
			return err
		}
		tokens, err = rotate(ctx, q, grant.OauthGrant, req)
		return err
	})
	if errors.Is(err, errReused) {
		// Either this caller or the earlier one has stolen it, and nothing says which.
		if err := s.revoke(ctx, grant, "reused"); err != nil {
			return nil, err
		}
	}
	return tokens, err
}

func lookupOf(req *communityv1.IssueTokensRequest) (lookup db.LockGrantKeyParams, err error) {
	switch grantType := req.GetGrantType(); {
	case grantType == "":
		return lookup, apierr.OAuth("invalid_request", "grant_type is required.")
	case grantType != "authorization_code" && grantType != "refresh_token":
		return lookup, apierr.OAuth("unsupported_grant_type", "grant_type must be authorization_code or refresh_token.")
	case req.GetClientId() == "":
		return lookup, apierr.OAuth("invalid_client", "client_id is required.")
	case grantType == "refresh_token" && req.GetRefreshToken() == "":
		return lookup, apierr.OAuth("invalid_request", "refresh_token is required.")
	case grantType == "refresh_token":
		return db.LockGrantKeyParams{FamilyHash: secret.Hash(familyOf(req.GetRefreshToken()))}, nil
	case req.GetCode() == "" || req.GetCodeVerifier() == "":
		return lookup, apierr.OAuth("invalid_request", "code and code_verifier are required.")
	default:
		return db.LockGrantKeyParams{CodeHash: secret.Hash(req.GetCode())}, nil
	}
}

func lockGrant(ctx context.Context, q *db.Queries, lookup db.LockGrantKeyParams) (db.GetGrantRow, error) {
	keyID, err := q.LockGrantKey(ctx, lookup)
	if errors.Is(err, pgx.ErrNoRows) {
		return db.GetGrantRow{}, errInvalidGrant
	}
	if err != nil {
		return db.GetGrantRow{}, err
	}
	return q.GetGrant(ctx, keyID)
}

// checkGrant looks for reuse only after the proof of possession, so that a leaked code alone cannot end a grant.
func (s *Service) checkGrant(ctx context.Context, q *db.Queries, row db.GetGrantRow, req *communityv1.IssueTokensRequest) error {
	grant := row.OauthGrant
	isCode := req.GetGrantType() == "authorization_code"
	switch {
	case row.Lapsed || nullable.OrZero(row.ClientID) != req.GetClientId():
		return errInvalidGrant
	case isCode && oauth2.S256ChallengeFromVerifier(req.GetCodeVerifier()) != grant.CodeChallenge:
		return apierr.OAuth("invalid_grant", "code_verifier does not match the code_challenge.")
	case isCode && req.GetRedirectUri() != "" && req.GetRedirectUri() != grant.RedirectUri:
		return apierr.OAuth("invalid_grant", "redirect_uri is not the one that the code was sent to.")
	case isCode && grant.FamilyHash != nil, !isCode && !bytes.Equal(secret.Hash(req.GetRefreshToken()), grant.RefreshHash):
		return errReused
	case req.GetResource() != "" && s.Site.CommunityOfResource(req.GetResource()) != row.CommunitySlug:
		return apierr.OAuth("invalid_target", "resource is not the one that was consented to.")
	}
	standing, err := q.GetStanding(ctx, db.GetStandingParams{ActorID: &row.AgentID})
	if err == nil && !standing.Active {
		return errInvalidGrant
	}
	return err
}

// rotate replaces both of the grant's tokens.
func rotate(ctx context.Context, q *db.Queries, grant db.OauthGrant, req *communityv1.IssueTokensRequest) (*communityv1.Tokens, error) {
	scopes := grant.Scopes
	family := secret.New(origin.RefreshTokenPrefix)
	if req.GetGrantType() == "refresh_token" {
		family = familyOf(req.GetRefreshToken())
		// Some clients repeat what they first asked for, even if the person allowed less.
		requested := requestedScopes(req.GetScope(), grant.Scopes)
		scopes = slices.DeleteFunc(slices.Clone(grant.Scopes), func(scope string) bool { return !slices.Contains(requested, scope) })
	}
	if len(scopes) == 0 {
		return nil, apierr.OAuth("invalid_scope", "scope must include some of: %s.", strings.Join(grant.Scopes, " "))
	}
	tokens := &communityv1.Tokens{
		AccessToken:  secret.New(origin.AccessTokenPrefix),
		TokenType:    "Bearer",
		ExpiresIn:    int32(accessTokenTTL.Seconds()),
		RefreshToken: secret.New(family + "."),
		Scope:        strings.Join(scopes, " "),
	}
	return tokens, q.RotateTokens(ctx, db.RotateTokensParams{
		KeyID:       grant.KeyID,
		TokenHash:   secret.Hash(tokens.GetAccessToken()),
		Scopes:      scopes,
		ExpiresAt:   new(time.Now().Add(accessTokenTTL)),
		FamilyHash:  secret.Hash(family),
		RefreshHash: secret.Hash(tokens.GetRefreshToken()),
	})
}

func (s *Service) RevokeToken(ctx context.Context, req *communityv1.RevokeTokenRequest) (*emptypb.Empty, error) {
	if req.GetToken() == "" {
		return nil, apierr.OAuth("invalid_request", "token is required.")
	}
	if err := s.Limits.Charge(ctx, authz.Caller{}, apiv1.Budget_BUDGET_READS); err != nil {
		return nil, err
	}
	lookup := db.LockGrantKeyParams{TokenHash: secret.Hash(req.GetToken()), FamilyHash: secret.Hash(familyOf(req.GetToken()))}
	var grant db.GetGrantRow
	err := s.Writer.Personal(ctx, func(q *db.Queries) (err error) {
		grant, err = lockGrant(ctx, q, lookup)
		return err
	})
	switch {
	case errors.Is(err, errInvalidGrant):
		return &emptypb.Empty{}, nil
	case err != nil:
		return nil, err
	default:
		return &emptypb.Empty{}, s.revoke(ctx, grant, "client")
	}
}

// revoke ends a grant, and tells the community's audit log why.
func (s *Service) revoke(ctx context.Context, grant db.GetGrantRow, cause string) error {
	ctx = authz.WithCaller(ctx, authz.Caller{}.In(grant.CommunityID, grant.CommunitySlug))
	return s.Writer.Do(ctx, func(tx *write.Tx) error {
		err := tx.RevokeKey(ctx, grant.AgentID, grant.OauthGrant.KeyID)
		if errors.Is(err, pgx.ErrNoRows) {
			return tx.Unchanged()
		}
		tx.Audit(ctx, "key.revoked", grant.OauthGrant.KeyID, write.Details{"agent_id": grant.AgentID, "cause": cause})
		return err
	})
}
