package accounts

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/offboarding"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) RequestPasswordReset(ctx context.Context, req *communityv1.RequestPasswordResetRequest) (*emptypb.Empty, error) {
	switch {
	case s.NoPasswords:
		return nil, errNoPasswords
	case !s.Mail.Enabled:
		return nil, apierr.New(apierr.Conflict, "This installation sends no mail. Ask an operator for a link that resets your password.")
	}
	return &emptypb.Empty{}, s.Writer.Personal(ctx, func(q *db.Queries) error {
		return q.QueuePasswordReset(ctx, req.GetEmail(), maxLinksPerHour)
	})
}

func (s *Service) CreatePasswordResetLink(
	ctx context.Context, req *communityv1.CreatePasswordResetLinkRequest,
) (*communityv1.PasswordResetLink, error) {
	if s.NoPasswords {
		return nil, errNoPasswords
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.PasswordResetLink, error) {
		user, err := tx.LockUser(ctx, req.GetId())
		switch {
		case err != nil:
			return nil, database.OrMissing(err, "user")
		case user.DeactivatedAt != nil || user.Email == "":
			return nil, apierr.New(apierr.Conflict, "This account cannot sign in with a password until it is active and has an address.")
		}
		tx.Audit(ctx, "user.password_reset_link_created", user.ID, nil)
		link, err := users.NewLink(ctx, tx.Queries, users.PasswordReset, user.ID, "")
		return &communityv1.PasswordResetLink{
			Url: s.Site.PasswordReset(link.Token), Token: link.Token, ExpiresAt: timestamppb.New(link.ExpiresAt),
		}, err
	})
}

func (s *Service) CompletePasswordReset(ctx context.Context, req *communityv1.CompletePasswordResetRequest) (*emptypb.Empty, error) {
	if s.NoPasswords {
		return nil, errNoPasswords
	}
	// A wrong token is refused before the costly hash.
	if _, err := findLink(ctx, s.DB, req.GetToken(), users.PasswordReset); err != nil {
		return nil, err
	}
	hash, err := s.Passwords.hash(ctx, req.GetNewPassword())
	if err != nil {
		return nil, err
	}
	// The link is the credential. The caller's own sign-in, if any, may be among those that this ends.
	ctx = authz.WithCaller(ctx, authz.Caller{})
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		link, user, err := lockLink(ctx, tx, req.GetToken(), users.PasswordReset)
		if err != nil {
			return err
		}
		if link.Address != "" && link.Address != user.Email {
			return errInvalidLink
		}
		tx.Audit(ctx, "user.password_reset", user.ID, nil)
		if link.Address != "" && !user.EmailVerified {
			if err := reclaim(ctx, tx, user); err != nil {
				return err
			}
		}
		return replacePassword(ctx, tx, user.ID, hash)
	})
}

// reclaim verifies an account's address, and ends its keys and agents, since someone else may have signed up with that address.
func reclaim(ctx context.Context, tx *write.Tx, user db.User) error {
	if err := users.SetAddress(ctx, tx.Queries, user, user.Email); err != nil {
		return err
	}
	if err := tx.DeleteAllKeys(ctx, user.ID); err != nil {
		return err
	}
	return offboarding.Person(ctx, tx, user.ID)
}

// replacePassword ends whatever a sign-in with the old password could have started, except keys.
func replacePassword(ctx context.Context, tx *write.Tx, userID string, hash *string) error {
	// This waits for any sign-in in progress, so that the next statement ends it too.
	if err := tx.SetPassword(ctx, hash, userID); err != nil {
		return err
	}
	if err := tx.DeleteSignIns(ctx, userID, nil); err != nil {
		return err
	}
	if err := tx.DeleteGrantsOfOwner(ctx, userID); err != nil {
		return err
	}
	if err := tx.DeleteIdentities(ctx, userID); err != nil {
		return err
	}
	return users.EndLinks(ctx, tx.Queries, userID)
}
