// Package accounts implements AccountService: people, their sign-ins and their keys.
package accounts

import (
	"context"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/admission"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/ratelimit"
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
		user, err := createUser(ctx, tx, req.GetName(), req.GetEmail(), hash)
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

func createUser(ctx context.Context, tx *write.Tx, name, email string, passwordHash *string) (*communityv1.User, error) {
	id := events.NewID()
	if err := tx.InsertActor(ctx, db.InsertActorParams{ID: id, Kind: "person", Name: name}); err != nil {
		return nil, err
	}
	err := tx.InsertUser(ctx, db.InsertUserParams{ID: id, Email: email, PasswordHash: passwordHash})
	if database.Violates(err, "users_email_key") {
		return nil, apierr.New(apierr.Conflict, "An account already has this email address. Sign in instead.")
	}
	if err != nil {
		return nil, err
	}
	return getUser(ctx, tx.Queries, id)
}

func getUser(ctx context.Context, q *db.Queries, id string) (*communityv1.User, error) {
	row, err := q.GetUser(ctx, id)
	if err != nil {
		return nil, database.OrMissing(err, "user")
	}
	return showUser(row), nil
}

func showUser(row db.GetUserRow) *communityv1.User {
	return &communityv1.User{
		Id:          row.User.ID,
		Name:        row.Actor.Name,
		Email:       row.User.Email,
		Operator:    row.User.Operator,
		Deactivated: row.User.DeactivatedAt != nil,
		CreatedAt:   timestamppb.New(row.Actor.CreatedAt),
		Version:     etag.Of(row.User.ID, row.Actor.Name, strconv.FormatBool(row.User.Operator), etag.Time(row.User.DeactivatedAt)),
	}
}

// actingAs sets the audit log's actor for a call that starts anonymous, such as a sign-up or a sign-in.
func actingAs(ctx context.Context, user *communityv1.User) context.Context {
	return authz.WithCaller(ctx, authz.Caller{Caller: &accessv1.Caller{ActorId: user.GetId(), Label: user.GetName()}})
}
