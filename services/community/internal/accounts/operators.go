package accounts

import (
	"context"
	"slices"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/api/paging"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func (s *Service) ListUsers(ctx context.Context, req *communityv1.ListUsersRequest) (*communityv1.ListUsersResponse, error) {
	page, err := paging.Parse(req)
	if err != nil {
		return nil, err
	}
	rows, err := s.DB.ListUsers(ctx, db.ListUsersParams{
		Email: nullable.IfSet(req.GetEmail()), Pattern: database.Containing(req.GetQuery()),
		After: page.After.ID.String(), RowLimit: page.Rows(),
	})
	list, next := paging.Cut(page, rows, func(row db.ListUsersRow) (*communityv1.User, paging.Key) {
		return users.Show(db.GetUserRow(row)), paging.ByID(row.User.ID)
	})
	return &communityv1.ListUsersResponse{Users: list, NextCursor: next}, err
}

func (s *Service) GetUser(ctx context.Context, req *communityv1.GetUserRequest) (*communityv1.User, error) {
	return users.Get(ctx, s.DB, req.GetId())
}

func (s *Service) DeactivateUser(ctx context.Context, req *communityv1.DeactivateUserRequest) (*communityv1.User, error) {
	return s.UpdateUser(ctx, &communityv1.UpdateUserRequest{Id: req.GetId(), Deactivated: new(true)})
}

func (s *Service) UpdateUser(ctx context.Context, req *communityv1.UpdateUserRequest) (*communityv1.User, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.User, error) {
		// The lock ensures that one operator remains, even if two demote each other at once.
		operators, err := tx.LockOperators(ctx)
		if err != nil {
			return nil, err
		}
		user, err := users.Get(ctx, tx.Queries, req.GetId())
		if err != nil {
			return nil, err
		}
		if err := etag.Check(req.GetVersion(), user.GetVersion()); err != nil {
			return nil, err
		}
		if user.GetErased() {
			return nil, apierr.New(apierr.Conflict, "This account has been erased, and cannot be changed.")
		}
		changes := write.Details{}
		write.Set(changes, "operator", &user.Operator, req.Operator)
		write.Set(changes, "deactivated", &user.Deactivated, req.Deactivated)
		changesStatus := len(changes) > 0
		if req.Email != nil && (req.GetEmail() != user.GetEmail() || !user.GetEmailVerified()) {
			changes["email"] = "set"
		}
		if len(changes) == 0 {
			return user, tx.Unchanged()
		}
		self := tx.Caller.GetActorId()
		if changesStatus && user.GetId() == self || !slices.Contains(operators, self) {
			return nil, apierr.New(apierr.Conflict, "Another operator must make this change.")
		}
		tx.Audit(ctx, "user.updated", user.GetId(), changes)
		account, err := tx.LockUser(ctx, user.GetId())
		if err != nil {
			return nil, err
		}
		if req.Email != nil {
			if err := s.setAddress(ctx, tx, account, req.GetEmail()); err != nil {
				return nil, err
			}
		}
		if changesStatus {
			status := db.SetUserStatusParams{ID: user.GetId(), Operator: user.GetOperator(), Deactivated: user.GetDeactivated()}
			if err := users.SetStatus(ctx, tx, status); err != nil {
				return nil, err
			}
		}
		return users.Get(ctx, tx.Queries, user.GetId())
	})
}
