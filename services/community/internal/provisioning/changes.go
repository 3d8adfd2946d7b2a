package provisioning

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/users"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

var errUserNameTaken = apierr.New(apierr.Conflict, "Another account has this userName.")

func (s *Service) CreateProvisionedUser(
	ctx context.Context, req *communityv1.CreateProvisionedUserRequest,
) (*communityv1.ProvisionedUser, error) {
	if err := s.checkToken(ctx); err != nil {
		return nil, err
	}
	wanted := req.GetAttributes()
	if wanted.GetEmail() == "" {
		wanted.Email = new(users.NormalizeAddress(wanted.GetUserName()))
	}
	if wanted.Active == nil {
		wanted.Active = new(true)
	}
	if err := tidy(wanted); err != nil {
		return nil, err
	}
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.ProvisionedUser, error) {
		id, err := s.findOrCreate(ctx, tx, wanted)
		if err != nil {
			return nil, err
		}
		rows, err := tx.ListProvisionedUsers(ctx, []string{id})
		if err != nil {
			return nil, err
		}
		return save(ctx, tx, rows[0], wanted)
	})
}

// findOrCreate never goes by the address, which may have passed to someone else.
func (s *Service) findOrCreate(ctx context.Context, tx *write.Tx, req *communityv1.ProvisionedAttributes) (id string, _ error) {
	id, err := tx.LockUserByExternalID(ctx, req.GetExternalId(), s.Issuer)
	if !errors.Is(err, pgx.ErrNoRows) {
		return id, err
	}
	if err := tx.FreeAddressOfDeletedUser(ctx, req.GetEmail()); err != nil {
		return "", err
	}
	user, err := users.Create(ctx, tx, accountName(req), db.InsertUserParams{Email: req.GetEmail(), EmailVerified: true})
	if apierr.Is(err, apierr.Conflict) {
		return "", users.ErrAddressTaken
	}
	tx.Audit(ctx, "user.created", user.GetId(), write.Details{"source": "scim"})
	return user.GetId(), err
}

func (s *Service) UpdateProvisionedUser(
	ctx context.Context, req *communityv1.UpdateProvisionedUserRequest,
) (*communityv1.ProvisionedUser, error) {
	if err := s.checkToken(ctx); err != nil {
		return nil, err
	}
	sent := req.GetAttributes()
	if sent != nil && sent.Active != nil && !sent.GetActive() {
		if _, err := s.update(ctx, req.GetId(), &communityv1.ProvisionedAttributes{Active: sent.Active}); err != nil {
			return nil, err
		}
	}
	return s.update(ctx, req.GetId(), sent)
}

func (s *Service) update(ctx context.Context, id string, sent *communityv1.ProvisionedAttributes) (*communityv1.ProvisionedUser, error) {
	return write.Returning(ctx, s.Writer, func(tx *write.Tx) (*communityv1.ProvisionedUser, error) {
		row, err := lock(ctx, tx, id)
		if err != nil {
			return nil, err
		}
		wanted := attributesOf(row)
		proto.Merge(wanted, sent)
		if err := tidy(wanted); err != nil {
			return nil, err
		}
		return save(ctx, tx, row, wanted)
	})
}

func (s *Service) DeleteProvisionedUser(ctx context.Context, req *communityv1.DeleteProvisionedUserRequest) (*emptypb.Empty, error) {
	if err := s.checkToken(ctx); err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, s.Writer.Do(ctx, func(tx *write.Tx) error {
		row, err := lock(ctx, tx, req.GetId())
		if err != nil {
			return err
		}
		inactive := attributesOf(row)
		inactive.Active = new(false)
		if _, err := save(ctx, tx, row, inactive); err != nil {
			return err
		}
		tx.Audit(ctx, "user.updated", row.User.ID, write.Details{"source": "scim", "deleted": "true"})
		return tx.MarkDeletedByProvider(ctx, row.User.ID)
	})
}

func lock(ctx context.Context, tx *write.Tx, id string) (db.ListProvisionedUsersRow, error) {
	row, err := find(ctx, tx.Queries, id)
	if err != nil {
		return row, err
	}
	if _, err := tx.LockUser(ctx, row.User.ID); err != nil {
		return row, err
	}
	return find(ctx, tx.Queries, id)
}

// save makes the account in row match the attributes.
func save(
	ctx context.Context, tx *write.Tx, row db.ListProvisionedUsersRow, wanted *communityv1.ProvisionedAttributes,
) (*communityv1.ProvisionedUser, error) {
	id := row.User.ID
	changes := write.Details{}
	if err := saveAccount(ctx, tx, row, wanted, changes); err != nil {
		return nil, err
	}
	if len(changes) > 0 || !proto.Equal(wanted, attributesOf(row)) && wanted.GetActive() == (row.User.DeactivatedAt == nil) {
		changes["source"] = "scim"
		tx.Audit(ctx, "user.updated", id, changes)
	}
	tx.KeepUnrecorded() // The first call about an account stores its row, even if nothing differs.
	err := tx.PutProvisionedUser(ctx, db.PutProvisionedUserParams{
		UserID:                id,
		UserName:              wanted.GetUserName(),
		ExternalID:            wanted.GetExternalId(),
		DisplayName:           wanted.GetDisplayName(),
		GivenName:             wanted.GetGivenName(),
		FamilyName:            wanted.GetFamilyName(),
		DeactivatedByProvider: !wanted.GetActive() && (row.User.DeactivatedAt == nil || row.DeactivatedByProvider),
	})
	if database.Violates(err, "provisioned_users_user_name_key") {
		return nil, errUserNameTaken
	}
	if err != nil {
		return nil, err
	}
	row, err = find(ctx, tx.Queries, id)
	return show(row), err
}

func saveAccount(
	ctx context.Context, tx *write.Tx, row db.ListProvisionedUsersRow, wanted *communityv1.ProvisionedAttributes, changes write.Details,
) error {
	user := row.User
	// Comparing with the provider's last name for them keeps a name that the person has chosen since.
	if name := accountName(wanted); name != accountName(attributesOf(row)) && name != row.Actor.Name {
		changes["name"] = name
		if err := users.Rename(ctx, tx, user.ID, name); err != nil {
			return err
		}
	}
	if wanted.GetEmail() != "" && wanted.GetEmail() != user.Email {
		changes["email"] = "changed"
		if err := users.SetAddress(ctx, tx.Queries, user, wanted.GetEmail()); err != nil {
			return err
		}
	}
	// Providers send `active: true` with every update, which must not undo an operator's deactivation.
	deactivates := !wanted.GetActive() && user.DeactivatedAt == nil
	restores := wanted.GetActive() && row.DeactivatedByProvider
	if !deactivates && !restores {
		return nil
	}
	changes["deactivated"] = strconv.FormatBool(deactivates)
	return users.SetStatus(ctx, tx, db.SetUserStatusParams{ID: user.ID, Operator: user.Operator, Deactivated: deactivates})
}
