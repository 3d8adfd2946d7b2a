package access

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	"github.com/hamlet/hamlet/internal/nullable"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// ErrDeadInvite does not say which is the case.
var ErrDeadInvite = apierr.New(apierr.NotFound, "This invitation has been used, has expired or was withdrawn. Ask for a new one.")

// Invite finds a live invitation by its token, or one that this user has used.
// It lives only while its maker could make it again.
func Invite(ctx context.Context, q *db.Queries, token, userID string) (db.FindInviteRow, error) {
	row, err := q.FindInvite(ctx, Hash(token))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return row, err
	}
	vouchedFor := authz.ParseRole(nullable.OrZero(row.InviterRole)) >= max(authz.Admin, authz.ParseRole(row.Invite.Role))
	if !vouchedFor || row.Invite.UsedBy != nil && *row.Invite.UsedBy != userID {
		return row, ErrDeadInvite
	}
	return row, nil
}

// Offer is what an invitation's holder may know.
func Offer(row db.FindInviteRow) *communityv1.InviteOffer {
	return &communityv1.InviteOffer{Community: row.Community.Slug, CommunityName: row.Community.Name, Role: row.Invite.Role}
}
