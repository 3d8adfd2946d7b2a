package accounts

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) GetMe(ctx context.Context, _ *communityv1.GetMeRequest) (*communityv1.User, error) {
	return users.Get(ctx, s.DB, authz.CallerFrom(ctx).GetActorId())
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
		changes := write.Details{}
		write.Set(changes, "name", &user.Name, req.Name)
		if len(changes) == 0 {
			return user, tx.Unchanged()
		}
		tx.Audit(ctx, "user.updated", user.GetId(), changes)
		banned, err := tx.IsBannedWhereNamed(ctx, user.GetId())
		if err != nil {
			return nil, err
		}
		if banned {
			return nil, apierr.New(apierr.Forbidden, "You cannot change your name while you are banned from a community that shows it.")
		}
		if err := users.Rename(ctx, tx, user.GetId(), user.GetName()); err != nil {
			return nil, err
		}
		return users.Get(ctx, tx.Queries, user.GetId())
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
		return tx.DeleteSignIns(ctx, row.User.ID, new(caller.GetKeyId()))
	})
}
