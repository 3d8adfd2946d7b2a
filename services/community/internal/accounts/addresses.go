package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// maxLinksPerHour is for each account and purpose. It keeps Hamlet from being used to flood a mailbox.
const maxLinksPerHour = 5

var errInvalidLink = apierr.New(apierr.NotFound, "This link has been used, or has expired. Ask for a new one.")

func (s *Service) RequestVerification(ctx context.Context, req *communityv1.RequestVerificationRequest) (*emptypb.Empty, error) {
	if !s.Mail.Enabled {
		return nil, apierr.New(apierr.Conflict, "This installation sends no mail. Ask an operator to set your address.")
	}
	row, err := s.DB.GetUser(ctx, authz.CallerFrom(ctx).GetActorId())
	if err != nil {
		return nil, err
	}
	user := row.User
	if req.GetEmail() != user.Email {
		if err := s.checkMayChangeAddress(ctx, user, req.GetCurrentPassword()); err != nil {
			return nil, err
		}
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		recent, err := tx.CountRecentAccountLinks(ctx, user.ID, users.Verification)
		if err != nil {
			return err
		}
		if recent >= maxLinksPerHour {
			return apierr.Throttled(time.Hour, "You have asked for too many links.")
		}
		tx.Audit(ctx, "user.verification_requested", user.ID, nil)
		return queueVerification(ctx, tx, user.ID, req.GetEmail())
	})
}

// checkMayChangeAddress takes more than a key, since whoever has the address can reset the password.
func (s *Service) checkMayChangeAddress(ctx context.Context, user db.User, password string) error {
	if user.PasswordHash == nil || s.NoPasswords {
		if !authz.CallerFrom(ctx).IsSignedIn() {
			return apierr.New(apierr.Forbidden, "Changing the address takes a sign-in, not a key.")
		}
		return nil
	}
	matches, err := s.tryPassword(ctx, user.Email, password, user.PasswordHash)
	if err == nil && !matches {
		return errWrongCurrentPassword
	}
	return err
}

func queueVerification(ctx context.Context, tx *write.Tx, userID, address string) error {
	return tx.QueueAccountMail(ctx, db.QueueAccountMailParams{Kind: users.Verification, UserID: userID, Address: address})
}

func (s *Service) VerifyEmail(ctx context.Context, req *communityv1.VerifyEmailRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		link, user, err := lockLink(ctx, tx, req.GetToken(), users.Verification)
		if err != nil {
			return err
		}
		// A new address may have been mistyped, and its holder could go on to reset the password.
		if link.Address != user.Email && tx.Caller.GetActorId() != user.ID {
			return apierr.New(apierr.Forbidden, "Sign in to the account that asked for this address, and then use the link again.")
		}
		tx.Audit(ctx, "user.email_verified", user.ID, nil)
		if err := tx.DeleteAccountLink(ctx, link.Hash); err != nil {
			return err
		}
		return s.setAddress(ctx, tx, user, link.Address)
	})
}

// setAddress tells the old address of a change, in case someone else has made it.
func (s *Service) setAddress(ctx context.Context, tx *write.Tx, user db.User, address string) error {
	err := users.SetAddress(ctx, tx.Queries, user, address)
	if err != nil || !s.Mail.Enabled || !user.EmailVerified || user.Email == address {
		return err
	}
	return tx.QueueAccountMail(ctx, db.QueueAccountMailParams{Kind: "address_changed", UserID: user.ID, Address: user.Email})
}

// lockLink locks the account of a live link, and then reads the link again, in case it was used meanwhile.
func lockLink(ctx context.Context, tx *write.Tx, token, purpose string) (link db.AccountLink, user db.User, err error) {
	link, err = findLink(ctx, tx.Queries, token, purpose)
	if err != nil {
		return link, user, err
	}
	user, err = tx.LockUser(ctx, link.UserID)
	if err != nil {
		return link, user, err
	}
	link, err = findLink(ctx, tx.Queries, token, purpose)
	if err == nil && user.DeactivatedAt != nil {
		err = errInvalidLink
	}
	return link, user, err
}

func findLink(ctx context.Context, q *db.Queries, token, purpose string) (db.AccountLink, error) {
	link, err := q.FindAccountLink(ctx, secret.Hash(token), purpose)
	if errors.Is(err, pgx.ErrNoRows) {
		return link, errInvalidLink
	}
	return link, err
}
