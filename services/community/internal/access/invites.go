package access

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// ErrDeadInvite does not say which is the case.
var ErrDeadInvite = apierr.New(apierr.NotFound, "This invitation has been used, has expired or was withdrawn. Ask for a new one.")

// Invite finds a live invitation by its token, or one that this user has used.
func Invite(ctx context.Context, q *db.Queries, token, userID string) (db.FindInviteRow, error) {
	row, err := q.FindInvite(ctx, Hash(token))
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
