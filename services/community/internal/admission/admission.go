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

// ErrInvalidInvite deliberately does not say why the invitation is invalid.
var ErrInvalidInvite = apierr.New(apierr.NotFound, "This invitation has been used, has expired or was withdrawn. Ask for a new one.")

// NewToken returns the secret of an invitation.
func NewToken() string { return secret.New("hmlt_i_") }

// FindInvite finds a live invitation by its token, or one that this user has used.
func FindInvite(ctx context.Context, q *db.Queries, token, userID string) (db.FindInviteRow, error) {
	row, err := q.FindInvite(ctx, secret.Hash(token))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return row, err
	}
	if !InviterMayGrant(row.Invite, row.InviterRole) || row.Invite.UsedBy != nil && *row.Invite.UsedBy != userID {
		return row, ErrInvalidInvite
	}
	return row, nil
}

// InviterMayGrant reports whether the inviter still has the role needed to create the invitation. It works only while they do.
func InviterMayGrant(invite db.Invite, inviterRole *string) bool {
	return authz.ParseRole(nullable.OrZero(inviterRole)) >= max(authz.Admin, authz.ParseRole(invite.Role))
}

// Offer is what an invitation's holder may know.
func Offer(row db.FindInviteRow) *communityv1.InviteOffer {
	return &communityv1.InviteOffer{Community: row.Community.Slug, CommunityName: row.Community.Name, Role: row.Invite.Role}
}

// Redeem gives a person the invitation's role. If they already have that role or a higher one, the invitation stays unused.
func Redeem(ctx context.Context, tx *write.Tx, token, userID, name string) (*communityv1.InviteOffer, error) {
	row, err := FindInvite(ctx, tx.Queries, token, userID)
	if err != nil {
		return nil, err
	}
	// The first read found the community to lock. The invitation is read again under the lock.
	if _, err := tx.LockCommunity(ctx, row.Community.ID); err != nil {
		return nil, database.OrMissing(err, "invitation")
	}
	row, err = FindInvite(ctx, tx.Queries, token, userID)
	if err != nil {
		return nil, err
	}
	invite := row.Invite
	offer := Offer(row)
	ctx = authz.WithCaller(ctx, authz.CallerFrom(ctx).In(row.Community.ID, row.Community.Slug))
	standing, err := tx.GetStanding(ctx, db.GetStandingParams{ActorID: &userID, Community: row.Community.Slug})
	if err != nil {
		return nil, err
	}
	role := authz.ParseRole(invite.Role)
	switch {
	case standing.Banned:
		return nil, authz.ErrBanned
	case authz.ParseRole(nullable.OrZero(standing.MemberRole)) >= role:
		offer.Role = *standing.MemberRole
		return offer, tx.Unchanged()
	case invite.UsedBy != nil:
		return nil, ErrInvalidInvite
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
