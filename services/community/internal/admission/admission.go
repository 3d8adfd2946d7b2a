// Package admission lets people into a community by invitation.
package admission

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/secret"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// ErrDeadInvite does not say which is the case.
var ErrDeadInvite = apierr.New(apierr.NotFound, "This invitation has been used, has expired or was withdrawn. Ask for a new one.")

// FindInvite finds a live invitation by its token, or one that this user has used.
func FindInvite(ctx context.Context, q *db.Queries, token, userID string) (db.FindInviteRow, error) {
	row, err := q.FindInvite(ctx, secret.Hash(token))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return row, err
	}
	if !VouchedFor(row.Invite, row.InviterRole) || row.Invite.UsedBy != nil && *row.Invite.UsedBy != userID {
		return row, ErrDeadInvite
	}
	return row, nil
}

// VouchedFor reports whether an invitation's maker could make it again, which it needs to work.
func VouchedFor(invite db.Invite, inviterRole *string) bool {
	return authz.ParseRole(nullable.OrZero(inviterRole)) >= max(authz.Admin, authz.ParseRole(invite.Role))
}

// Offer is what an invitation's holder may know.
func Offer(row db.FindInviteRow) *communityv1.InviteOffer {
	return &communityv1.InviteOffer{Community: row.Community.Slug, CommunityName: row.Community.Name, Role: row.Invite.Role}
}

// Redeem gives a person what an invitation offers. It is not used up by someone who has that already.
func Redeem(ctx context.Context, tx *write.Tx, token, userID, name string) (*communityv1.InviteOffer, error) {
	row, err := FindInvite(ctx, tx.Queries, token, userID)
	if err != nil {
		return nil, err
	}
	// Only the token says which community to lock, so it is read again under the lock.
	if _, err := tx.LockCommunity(ctx, row.Community.ID); err != nil {
		return nil, database.OrMissing(err, "invitation")
	}
	if row, err = FindInvite(ctx, tx.Queries, token, userID); err != nil {
		return nil, err
	}
	invite, offer := row.Invite, Offer(row)
	ctx = authz.WithCaller(ctx, authz.CallerFrom(ctx).In(row.Community.ID, row.Community.Slug))
	standing, err := tx.GetStanding(ctx, db.GetStandingParams{ActorID: &userID, Community: row.Community.Slug})
	switch role := authz.ParseRole(invite.Role); {
	case err != nil:
		return nil, err
	case standing.Banned:
		return nil, authz.ErrBanned
	case authz.ParseRole(nullable.OrZero(standing.MemberRole)) >= role:
		offer.Role = *standing.MemberRole
		return offer, tx.Unchanged()
	case invite.UsedBy != nil:
		return nil, ErrDeadInvite
	case standing.MemberRole == nil:
		err = tx.Admit(ctx, userID, name, role)
	default:
		err = tx.SetMemberRole(ctx, db.SetMemberRoleParams{CommunityID: invite.CommunityID, UserID: userID, Role: invite.Role})
	}
	if err != nil {
		return nil, err
	}
	tx.Audit(ctx, "invite.accepted", invite.ID, write.Details{"role": invite.Role, "user_id": userID})
	return offer, tx.UseInvite(ctx, db.UseInviteParams{CommunityID: invite.CommunityID, ID: invite.ID, UserID: userID})
}
