package accounts

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/input"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Operator holds the credentials that [Service.Bootstrap] created.
type Operator struct {
	Email string
	// Password is empty if the account already existed, in which case its password is unchanged.
	Password string
	Key      string
}

// Bootstrap makes the account with this address an operator, creating it if needed, and gives it a new `api` key.
// It checks no permissions: only admin commands with database access call it.
func (s *Service) Bootstrap(ctx context.Context, email string) (Operator, error) {
	account, hash, err := s.newPassword(ctx, email)
	if err != nil {
		return Operator{}, err
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (Operator, error) {
		operator := Operator{Email: account.GetEmail()}
		user, err := tx.FindUserByEmail(ctx, account.GetEmail())
		if errors.Is(err, pgx.ErrNoRows) {
			var created *communityv1.User
			created, err = users.Create(ctx, tx, account.GetName(), db.InsertUserParams{
				Email: account.GetEmail(), EmailVerified: true, PasswordHash: hash,
			})
			user.ID = created.GetId()
			operator.Password = account.GetPassword()
		}
		if err != nil {
			return operator, err
		}
		if operator.Password == "" && !user.EmailVerified && !user.Operator {
			return operator, apierr.New(apierr.Conflict,
				"An account has the address %s, but has not confirmed it, so it may be someone else's. "+
					"Bootstrap another address. That operator can then make this account one, under Operator.", user.Email)
		}
		if err := tx.SetUserStatus(ctx, db.SetUserStatusParams{ID: user.ID, Operator: true}); err != nil {
			return operator, err
		}
		tx.Audit(ctx, "user.bootstrapped", user.ID, nil)
		key, err := createKey(ctx, tx, user.ID, &communityv1.CreateUserKeyRequest{Name: "bootstrap", Scopes: []string{secret.ScopeAPI}})
		operator.Key = key.GetKey()
		return operator, err
	})
}

// ResetPassword gives an account a new password, ends its sign-ins and OAuth grants, and disconnects its single sign-on.
// It checks no permissions.
func (s *Service) ResetPassword(ctx context.Context, email string) (password string, err error) {
	account, hash, err := s.newPassword(ctx, email)
	if err != nil {
		return "", err
	}
	return account.GetPassword(), s.Writer.Do(ctx, func(tx *write.Tx) error {
		user, err := tx.FindUserByEmail(ctx, account.GetEmail())
		if errors.Is(err, pgx.ErrNoRows) {
			return apierr.New(apierr.NotFound, "No account has the address %s.", account.GetEmail())
		}
		if err != nil {
			return err
		}
		tx.Audit(ctx, "user.password_reset", user.ID, nil)
		return replacePassword(ctx, tx, user.ID, hash)
	})
}

// CheckPassword reports whether a sign-in would accept the password. It changes nothing and checks no permissions.
func (s *Service) CheckPassword(ctx context.Context, email, password string) (bool, error) {
	user, err := s.DB.FindUserByEmail(ctx, email)
	if err != nil {
		return false, database.OrMissing(err, "account")
	}
	if user.DeactivatedAt != nil {
		return false, nil
	}
	return s.Passwords.match(ctx, password, user.PasswordHash)
}

// newPassword validates the address as a sign-up would, and generates a password.
func (s *Service) newPassword(ctx context.Context, email string) (account *communityv1.SignUpRequest, hash *string, err error) {
	account = &communityv1.SignUpRequest{Name: "Operator", Email: email, Password: secret.New("")}
	if err := input.Check(account); err != nil {
		return nil, nil, err
	}
	hash, err = s.Passwords.hash(ctx, account.GetPassword())
	return account, hash, err
}
