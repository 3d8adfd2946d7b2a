// Package users has the operations on an account that sign-up, operators and provisioning share.
package users

import (
	"context"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/events"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/offboarding"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Create makes an account. It checks no permissions, and records nothing.
func Create(ctx context.Context, tx *write.Tx, name string, account db.InsertUserParams) (*communityv1.User, error) {
	id := events.NewID()
	account.ID = id
	account.EmailVerified = account.EmailVerified && account.Email != ""
	if err := tx.InsertActor(ctx, db.InsertActorParams{ID: id, Kind: "person", Name: name}); err != nil {
		return nil, err
	}
	err := tx.InsertUser(ctx, account)
	if database.Violates(err, "users_email_key") {
		return nil, apierr.New(apierr.Conflict, "An account already has this email address. Sign in instead.")
	}
	if err != nil {
		return nil, err
	}
	return Get(ctx, tx.Queries, id)
}

// Get returns an account.
func Get(ctx context.Context, q *db.Queries, id string) (*communityv1.User, error) {
	row, err := q.GetUser(ctx, id)
	if err != nil {
		return nil, database.OrMissing(err, "user")
	}
	return Show(row), nil
}

// Show converts a row for the API.
func Show(row db.GetUserRow) *communityv1.User {
	return &communityv1.User{
		Id:            row.User.ID,
		Name:          row.Actor.Name,
		Email:         row.User.Email,
		Operator:      row.User.Operator,
		Erased:        row.User.ErasedAt != nil,
		Deactivated:   row.User.DeactivatedAt != nil,
		CreatedAt:     timestamppb.New(row.Actor.CreatedAt),
		Handle:        row.User.Handle,
		EmailVerified: row.User.EmailVerified,
		Mail:          row.User.Mail,
		Version: etag.Of(row.User.ID, row.Actor.Name, row.User.Handle, row.User.Email, row.User.Mail,
			strconv.FormatBool(row.User.Operator), etag.Time(row.User.DeactivatedAt)),
	}
}

// Rename also marks the person's content in every community for reindexing, since search stores the author's name.
func Rename(ctx context.Context, tx *write.Tx, userID, name string) error {
	raised, err := tx.RaiseVersionsOfAuthor(ctx, userID)
	if err != nil {
		return err
	}
	for _, v := range raised {
		err := tx.StampAuthorsContent(ctx, db.StampAuthorsContentParams{
			CommunityID: v.CommunityID,
			AuthorID:    userID,
			Version:     v.Version,
		})
		if err != nil {
			return err
		}
	}
	tx.Publishes(name)
	return tx.RenameActor(ctx, name, userID)
}

// SetStatus saves whether an account is an operator and is deactivated. Deactivation ends all that can act in its name.
func SetStatus(ctx context.Context, tx *write.Tx, status db.SetUserStatusParams) error {
	if err := tx.SetUserStatus(ctx, status); err != nil || !status.Deactivated {
		return err
	}
	// This waits for the person's writes in progress, so that the next step finds an agent that one of them makes.
	if err := tx.DeleteAllKeys(ctx, status.ID); err != nil {
		return err
	}
	if err := EndLinks(ctx, tx.Queries, status.ID); err != nil {
		return err
	}
	return offboarding.Person(ctx, tx, status.ID)
}

// ErrAddressTaken refuses an address that another account has.
var ErrAddressTaken = apierr.New(apierr.Conflict, "Another account has this email address.")

// SetAddress gives an account an address that someone has vouched for, which may be the one that it has.
func SetAddress(ctx context.Context, q *db.Queries, user db.User, email string) error {
	err := q.SetVerifiedEmail(ctx, email, user.ID)
	switch {
	case database.Violates(err, "users_email_key"):
		return ErrAddressTaken
	case err != nil:
		return err
	case email == user.Email:
		return nil
	default:
		return EndLinks(ctx, q, user.ID)
	}
}
