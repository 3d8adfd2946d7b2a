package accounts

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

var errDeactivated = apierr.New(apierr.Forbidden, "This account is deactivated. An operator can restore it.")

func (s *Service) StartSingleSignOn(
	ctx context.Context, _ *communityv1.StartSingleSignOnRequest,
) (*communityv1.StartSingleSignOnResponse, error) {
	return s.Provider.start(ctx)
}

func (s *Service) FinishSingleSignOn(ctx context.Context, req *communityv1.FinishSingleSignOnRequest) (*communityv1.SignInResponse, error) {
	who, err := s.Provider.identify(ctx, req.GetAnswer())
	if err != nil {
		return nil, err
	}
	if claim := s.Provider.GroupsClaim; claim != "" && who.groups == nil {
		s.Provider.Log.InfoContext(ctx, "the single sign-on provider sent no groups, so the person is in none", "claim", claim)
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.SignInResponse, error) {
		account, err := tx.LockUserByIdentity(ctx, s.Provider.Issuer, who.Subject)
		if errors.Is(err, pgx.ErrNoRows) {
			account, err = s.claimProvisioned(ctx, tx, who)
		}
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			account.ID, err = s.enrol(ctx, tx, who, req.GetInviteToken())
		case err != nil:
			return nil, err
		case account.DeactivatedAt != nil:
			return nil, errDeactivated
		case account.Email == "":
			err = addAddress(ctx, tx, account.ID, who.verifiedAddress())
		case !account.EmailVerified && account.Email == who.verifiedAddress():
			err = users.SetAddress(ctx, tx.Queries, account, account.Email)
		}
		if err != nil {
			return nil, err
		}
		if err := setProviderGroups(ctx, tx, account.ID, who.groups); err != nil {
			return nil, err
		}
		return startSignIn(ctx, tx, account.ID, "single_sign_on")
	})
}

// claimProvisioned connects the identity to the account that SCIM made for its verified address. It returns [pgx.ErrNoRows] if none did.
func (s *Service) claimProvisioned(ctx context.Context, tx *write.Tx, who identity) (db.User, error) {
	account, err := tx.LockUnclaimedUser(ctx, who.verifiedAddress())
	if err != nil {
		return account, err
	}
	return account, s.connect(ctx, tx, who, account.ID)
}

// setProviderGroups does not audit the groups' names, of which there may be hundreds.
func setProviderGroups(ctx context.Context, tx *write.Tx, userID string, groups []string) error {
	changed, err := tx.SetProviderGroups(ctx, write.Distinct(groups), userID)
	if changed {
		tx.Audit(ctx, "user.provider_groups_changed", userID, write.Details{"count": strconv.Itoa(len(groups))})
	}
	return err
}

// addAddress stores the provider's verified address on an account that has none, unless another account has it.
func addAddress(ctx context.Context, tx *write.Tx, userID, email string) error {
	if email == "" {
		return nil
	}
	if err := takeOverProvisioned(ctx, tx, userID, email); err != nil {
		return err
	}
	added, err := tx.SetEmailIfFree(ctx, email, userID)
	if added > 0 {
		tx.Audit(ctx, "user.email_added", userID, nil)
	}
	return err
}

// takeOverProvisioned handles a person whose account had no address, so that the provider could not find it and made a second one.
// The provider must manage the account that is in use, or its deactivation would miss them.
func takeOverProvisioned(ctx context.Context, tx *write.Tx, userID, email string) error {
	second, err := tx.LockUnclaimedUser(ctx, email)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	case second.DeactivatedAt != nil:
		return errDeactivated
	}
	tx.Audit(ctx, "user.updated", second.ID, write.Details{"deactivated": "true", "replaced_by": userID})
	if err := tx.DeleteProvisionedUser(ctx, userID); err != nil {
		return err
	}
	if err := tx.MoveProvisionedUser(ctx, userID, second.ID); err != nil {
		return err
	}
	return tx.RetireUser(ctx, second.ID)
}

func (s *Service) ConnectIdentity(ctx context.Context, req *communityv1.ConnectIdentityRequest) (*emptypb.Empty, error) {
	who, err := s.Provider.identify(ctx, req.GetAnswer())
	if err != nil {
		return nil, err
	}
	// A key may not connect an identity, which would still give access after the key was revoked.
	if !authz.CallerFrom(ctx).IsSignedIn() {
		return nil, apierr.New(apierr.Forbidden, "Connecting single sign-on takes a sign-in, not a key.")
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		if err := s.connect(ctx, tx, who, tx.Caller.GetActorId()); err != nil {
			return err
		}
		return setProviderGroups(ctx, tx, tx.Caller.GetActorId(), who.groups)
	})
}

func (s *Service) connect(ctx context.Context, tx *write.Tx, who identity, userID string) error {
	tx.Audit(ctx, "user.identity_connected", userID, write.Details{"issuer": s.Provider.Issuer, "subject": who.Subject})
	err := tx.InsertIdentity(ctx, db.InsertIdentityParams{Issuer: s.Provider.Issuer, Subject: who.Subject, UserID: userID})
	switch {
	case database.Violates(err, "identities_pkey"):
		return apierr.New(apierr.Conflict, "That identity already opens an account here.")
	case database.Violates(err, "identities_user_id_issuer_key"):
		return apierr.New(apierr.Conflict, "Your account already has another identity at this provider.")
	default:
		return err
	}
}
