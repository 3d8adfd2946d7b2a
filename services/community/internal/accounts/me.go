package accounts

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) GetMe(ctx context.Context, _ *communityv1.GetMeRequest) (*communityv1.User, error) {
	row, err := s.DB.GetMe(ctx, authz.CallerFrom(ctx).GetActorId())
	me := users.Show(db.GetUserRow{User: row.User, Actor: row.Actor})
	me.UnreadCount = &row.Unread
	return me, err
}

func (s *Service) UpdateMe(ctx context.Context, req *communityv1.UpdateMeRequest) (*communityv1.User, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.User, error) {
		user, err := users.Get(ctx, tx.Queries, tx.Caller.GetActorId())
		if err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), user.GetVersion()); err != nil {
			return nil, err
		}
		if req.Handle != nil {
			req.Handle = new(strings.TrimPrefix(req.GetHandle(), "@"))
		}
		changes := write.Details{}
		write.Set(changes, "name", &user.Name, req.Name)
		write.Set(changes, "handle", &user.Handle, req.Handle)
		write.Set(changes, "mail", &user.Mail, req.Mail)
		if len(changes) == 0 {
			return user, tx.Unchanged()
		}
		tx.Audit(ctx, "user.updated", user.GetId(), changes)
		if err := s.saveMe(ctx, tx, user, changes); err != nil {
			return nil, err
		}
		return users.Get(ctx, tx.Queries, user.GetId())
	})
}

func (s *Service) saveMe(ctx context.Context, tx *write.Tx, user *communityv1.User, changes write.Details) error {
	if changes["name"] != "" || changes["handle"] != "" {
		banned, err := tx.IsBannedWhereNamed(ctx, user.GetId())
		if err != nil {
			return err
		}
		if banned {
			return apierr.New(apierr.Forbidden, "You cannot change your name while you are banned from a community that shows it.")
		}
	}
	err := tx.SetPreferences(ctx, db.SetPreferencesParams{ID: user.GetId(), Handle: user.GetHandle(), Mail: user.GetMail()})
	if database.Violates(err, "users_handle_key") {
		return apierr.New(apierr.Conflict, "The handle @%s is taken. Choose another.", user.GetHandle())
	}
	if err != nil {
		return err
	}
	if changes["mail"] != "" {
		if err := tx.RescheduleNotifications(ctx, s.Mail.MailAt(user.GetMail()), user.GetId()); err != nil {
			return err
		}
	}
	if changes["name"] == "" {
		return nil
	}
	return users.Rename(ctx, tx, user.GetId(), user.GetName())
}

// Unsubscribe needs no sign-in, since a mail program calls it.
func (s *Service) Unsubscribe(ctx context.Context, req *communityv1.UnsubscribeRequest) (*emptypb.Empty, error) {
	unknown := apierr.New(apierr.NotFound, "This link is not whole. You can also turn mail off on your account page.")
	token, err := uuid.Parse(req.GetToken())
	if err != nil {
		return nil, unknown
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		user, err := tx.LockUserByUnsubscribeToken(ctx, token.String())
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return unknown
		case err != nil:
			return err
		case user.Mail == "off":
			return tx.Unchanged()
		}
		tx.Audit(ctx, "user.updated", user.ID, write.Details{"mail": "off"})
		if err := tx.RescheduleNotifications(ctx, nil, user.ID); err != nil {
			return err
		}
		return tx.SetPreferences(ctx, db.SetPreferencesParams{ID: user.ID, Handle: user.Handle, Mail: "off"})
	})
}

var errWrongCurrentPassword = apierr.Invalid("current_password", "is not this account's password")

func (s *Service) ChangePassword(ctx context.Context, req *communityv1.ChangePasswordRequest) (*emptypb.Empty, error) {
	if s.NoPasswords {
		return nil, errNoPasswords
	}
	caller := authz.CallerFrom(ctx)
	row, err := s.DB.GetUser(ctx, caller.GetActorId())
	if err != nil {
		return nil, err
	}
	matches, err := s.tryPassword(ctx, row.User.Email, req.GetCurrentPassword(), row.User.PasswordHash)
	if err != nil {
		return nil, err
	}
	if !matches {
		return nil, errWrongCurrentPassword
	}
	hash, err := s.Passwords.hash(ctx, req.GetNewPassword())
	if err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		// The password was checked outside the transaction, and may have been reset since.
		current, err := tx.LockUser(ctx, row.User.ID)
		if err != nil {
			return err
		}
		if nullable.OrZero(current.PasswordHash) != *row.User.PasswordHash {
			return errWrongCurrentPassword
		}
		tx.Audit(ctx, "user.password_changed", row.User.ID, nil)
		if err := tx.SetPassword(ctx, hash, row.User.ID); err != nil {
			return err
		}
		if err := users.EndLinks(ctx, tx.Queries, row.User.ID); err != nil {
			return err
		}
		return tx.DeleteSignIns(ctx, row.User.ID, new(caller.GetKeyId()))
	})
}
