// Package accounts implements AccountService: people, their sign-ins and their keys.
package accounts

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/admission"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements AccountService.
type Service struct {
	DB        *db.Queries
	Writer    *write.Writer
	Passwords Passwords
	Limits    *ratelimit.Limits
	// OpenSignUp lets anyone create an account.
	OpenSignUp bool
	// Provider is nil without single sign-on.
	Provider *Provider
	// NoPasswords leaves single sign-on as the only way in.
	NoPasswords bool
}

func (s *Service) SignUp(ctx context.Context, req *communityv1.SignUpRequest) (*communityv1.User, error) {
	if s.NoPasswords {
		return nil, errNoPasswords
	}
	if !s.OpenSignUp && req.GetInviteToken() == "" && !authz.CallerFrom(ctx).GetOperator() {
		return nil, apierr.New(apierr.Forbidden, "Signing up here takes an invitation. Ask an admin of your community for one.")
	}
	// A wrong token is refused first, so that it cannot be used to learn which addresses have accounts.
	if token := req.GetInviteToken(); token != "" {
		if _, err := admission.FindInvite(ctx, s.DB, token, ""); err != nil {
			return nil, err
		}
	}
	hash, err := s.Passwords.hash(ctx, req.GetPassword())
	if err != nil {
		return nil, err
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.User, error) {
		user, err := users.Create(ctx, tx, req.GetName(), req.GetEmail(), hash)
		if err != nil {
			return nil, err
		}
		if tx.Caller.IsAnonymous() {
			ctx = actingAs(ctx, user)
		}
		tx.Audit(ctx, "user.created", user.GetId(), nil)
		if token := req.GetInviteToken(); token != "" {
			_, err = admission.Redeem(ctx, tx, token, user.GetId(), user.GetName())
		}
		return user, err
	})
}

// actingAs sets the audit log's actor for a call that starts anonymous, such as a sign-up or a sign-in.
func actingAs(ctx context.Context, user *communityv1.User) context.Context {
	return authz.WithCaller(ctx, authz.Caller{Caller: &accessv1.Caller{ActorId: user.GetId(), Label: user.GetName()}})
}
