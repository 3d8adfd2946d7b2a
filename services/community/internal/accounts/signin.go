package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/keys"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const signInTTL = 30 * 24 * time.Hour

var (
	errNoPasswords   = apierr.New(apierr.Forbidden, "Passwords are turned off here. Use single sign-on.")
	errWrongPassword = apierr.New(apierr.Unauthenticated, "That email address and password do not open an account.")
)

func (s *Service) GetSignInOptions(ctx context.Context, _ *communityv1.GetSignInOptionsRequest) (*communityv1.SignInOptions, error) {
	options := &communityv1.SignInOptions{
		Password:           !s.NoPasswords,
		Mail:               s.Mail.Enabled,
		SingleSignOn:       s.Provider != nil,
		OpenSignUp:         s.OpenSignUp && !s.NoPasswords,
		SingleSignOnSignUp: s.Provider != nil && (s.OpenSignUp || len(s.Provider.AllowedDomains) > 0),
	}
	caller := authz.CallerFrom(ctx)
	if caller.IsAnonymous() {
		return options, nil
	}
	row, err := s.DB.GetUser(ctx, caller.GetActorId())
	if err != nil {
		return nil, err
	}
	options.HasPassword = options.GetPassword() && row.User.PasswordHash != nil
	options.NameFrozen, err = s.DB.IsBannedWhereNamed(ctx, row.User.ID)
	if err != nil {
		return nil, err
	}
	if s.Provider != nil {
		options.Connected, err = s.DB.HasIdentity(ctx, row.User.ID, s.Provider.Issuer)
	}
	return options, err
}

func (s *Service) SignIn(ctx context.Context, req *communityv1.SignInRequest) (*communityv1.SignInResponse, error) {
	if s.NoPasswords {
		return nil, errNoPasswords
	}
	account, err := s.DB.FindUserByEmail(ctx, req.GetEmail())
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	matches, err := s.tryPassword(ctx, req.GetEmail(), req.GetPassword(), account.PasswordHash)
	if err != nil {
		return nil, err
	}
	if !matches {
		return nil, errWrongPassword
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.SignInResponse, error) {
		// The password was checked outside the transaction.
		// The lock ensures that a concurrent password change is either seen here or ends this sign-in afterwards.
		current, err := tx.LockUser(ctx, account.ID)
		if err != nil {
			return nil, err
		}
		if current.DeactivatedAt != nil || nullable.OrZero(current.PasswordHash) != *account.PasswordHash {
			return nil, errWrongPassword
		}
		return startSignIn(ctx, tx, account.ID, "password")
	})
}

// tryPassword counts an attempt before checking it, so that concurrent guesses cannot exceed the limit.
func (s *Service) tryPassword(ctx context.Context, email, password string, hash *string) (bool, error) {
	if err := s.Limits.ChargeGuess(ctx, email); err != nil {
		return false, err
	}
	matches, err := s.Passwords.match(ctx, password, hash)
	if err != nil || !matches {
		return false, err
	}
	return true, s.Limits.ResetGuesses(ctx, email)
}

func startSignIn(ctx context.Context, tx *write.Tx, userID, method string) (*communityv1.SignInResponse, error) {
	user, err := users.Get(ctx, tx.Queries, userID)
	if err != nil {
		return nil, err
	}
	// The new sign-in would otherwise bring them back.
	if err := tx.DeleteLapsedGrantsOfOwner(ctx, userID); err != nil {
		return nil, err
	}
	token, err := keys.Issue(ctx, tx.Queries, db.InsertKeyParams{
		ActorID: userID, Kind: secret.SignIn, ExpiresAt: new(time.Now().Add(signInTTL)),
	})
	if err != nil {
		return nil, err
	}
	tx.Audit(actingAs(ctx, user), "user.signed_in", userID, write.Details{"key_id": token.GetId(), "method": method})
	return &communityv1.SignInResponse{Token: token.GetKey(), ExpiresAt: token.GetExpiresAt(), User: user}, nil
}

func (s *Service) SignOut(ctx context.Context, _ *communityv1.SignOutRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		if !tx.Caller.IsSignedIn() {
			return apierr.New(apierr.InvalidRequest, "This is a key, not a sign-in. To end a key, revoke it.")
		}
		tx.Audit(ctx, "user.signed_out", tx.Caller.GetActorId(), nil)
		if err := tx.RecordSignOut(ctx, tx.Caller.GetActorId()); err != nil {
			return err
		}
		return database.OrMissing(tx.RevokeKey(ctx, tx.Caller.GetActorId(), tx.Caller.GetKeyId()), "sign-in")
	})
}
