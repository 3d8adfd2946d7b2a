// Package accounts implements AccountService: people, their sign-ins and their keys.
package accounts

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/links"
	"github.com/hamlet/hamlet/internal/auth/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/admission"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/notify"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Service implements AccountService.
type Service struct {
	DB        *db.Queries
	Writer    *write.Writer
	Site      links.Site
	Passwords Passwords
	Limits    *ratelimit.Limits
	// OpenSignUp lets anyone create an account.
	OpenSignUp bool
	// Provider is nil without single sign-on.
	Provider *Provider
	// NoPasswords leaves single sign-on as the only way in.
	NoPasswords bool
	Mail        notify.Schedule
}

func (s *Service) SignUp(ctx context.Context, req *communityv1.SignUpRequest) (*communityv1.User, error) {
	if s.NoPasswords {
		return nil, errNoPasswords
	}
	if !s.OpenSignUp && req.GetInviteToken() == "" && !authz.CallerFrom(ctx).GetOperator() {
		return nil, apierr.New(apierr.Forbidden, "Signing up here takes an invitation. Ask an admin of your community for one.")
	}
	account := db.InsertUserParams{Email: req.GetEmail(), EmailVerified: authz.CallerFrom(ctx).GetOperator()}
	// A wrong token is refused first, so that it cannot be used to learn which addresses have accounts.
	if token := req.GetInviteToken(); token != "" {
		found, err := admission.FindInvite(ctx, s.DB, token, "")
		if err != nil {
			return nil, err
		}
		// The token of a mailed invitation is shown nowhere else.
		account.EmailVerified = account.EmailVerified || found.Invite.Email == account.Email
	}
	hash, err := s.Passwords.hash(ctx, req.GetPassword())
	if err != nil {
		return nil, err
	}
	account.PasswordHash = hash
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.User, error) {
		user, err := users.Create(ctx, tx, req.GetName(), account)
		if err != nil {
			return nil, err
		}
		if tx.Caller.IsAnonymous() {
			ctx = actingAs(ctx, user)
		}
		tx.Audit(ctx, "user.created", user.GetId(), nil)
		if s.Mail.Enabled && !account.EmailVerified {
			if err := queueVerification(ctx, tx, user.GetId(), user.GetEmail()); err != nil {
				return nil, err
			}
		}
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
