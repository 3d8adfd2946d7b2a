package accounts

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/database"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) StartSingleSignOn(ctx context.Context, _ *communityv1.StartSingleSignOnRequest) (*communityv1.StartSingleSignOnResponse, error) {
	return s.Provider.start(ctx)
}

func (s *Service) FinishSingleSignOn(ctx context.Context, req *communityv1.FinishSingleSignOnRequest) (*communityv1.SignInResponse, error) {
	who, err := s.Provider.identify(ctx, req.GetAnswer())
	if err != nil {
		return nil, err
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.SignInResponse, error) {
		account, err := tx.FindUserByIdentity(ctx, s.Provider.Issuer, who.Subject)
		if errors.Is(err, pgx.ErrNoRows) {
			account.ID, err = s.enrol(ctx, tx, who)
		}
		if err != nil {
			return nil, err
		}
		if account.DeactivatedAt != nil {
			return nil, apierr.New(apierr.Forbidden, "This account is deactivated. An operator can restore it.")
		}
		return startSignIn(ctx, tx, account.ID, "single_sign_on")
	})
}

// enrol never joins an identity to an account by its address, because nobody has verified the account's.
func (s *Service) enrol(ctx context.Context, tx *write.Tx, who identity) (userID string, err error) {
	name, email := who.profile()
	switch _, err := tx.FindUserByEmail(ctx, email); {
	case err == nil && s.NoPasswords:
		return "", apierr.New(apierr.Conflict, "Another account already has the address %s, and passwords are turned off. Ask an operator for help.", email)
	case err == nil:
		return "", apierr.New(apierr.Conflict,
			"An account already has the address %s. If it is yours, sign in with its password, and connect single sign-on from your account page.", email)
	case !errors.Is(err, pgx.ErrNoRows):
		return "", err
	}
	if !who.verified() {
		email = ""
	}
	user, err := createUser(ctx, tx, name, email, nil)
	if err != nil {
		return "", err
	}
	ctx = actingAs(ctx, user)
	tx.Audit(ctx, "user.created", user.GetId(), nil)
	return user.GetId(), s.connect(ctx, tx, who, user.GetId())
}

func (s *Service) ConnectIdentity(ctx context.Context, req *communityv1.ConnectIdentityRequest) (*emptypb.Empty, error) {
	who, err := s.Provider.identify(ctx, req.GetAnswer())
	if err != nil {
		return nil, err
	}
	// An identity would outlast the key's being revoked.
	if authz.CallerFrom(ctx).GetCredential() != accessv1.Credential_CREDENTIAL_SIGN_IN {
		return nil, apierr.New(apierr.Forbidden, "Connecting single sign-on takes a sign-in, not a key.")
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error { return s.connect(ctx, tx, who, tx.Caller.GetActorId()) })
}

func (s *Service) connect(ctx context.Context, tx *write.Tx, who identity, userID string) error {
	tx.Audit(ctx, "user.identity_connected", userID, write.Details{"issuer": s.Provider.Issuer, "subject": who.Subject})
	switch err := tx.InsertIdentity(ctx, db.InsertIdentityParams{Issuer: s.Provider.Issuer, Subject: who.Subject, UserID: userID}); {
	case database.Violates(err, "identities_pkey"):
		return apierr.New(apierr.Conflict, "That identity already opens an account here.")
	case database.Violates(err, "identities_user_id_issuer_key"):
		return apierr.New(apierr.Conflict, "Your account already has another identity at this provider.")
	default:
		return err
	}
}
