package write

import (
	"context"
	"errors"

	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/database"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/access"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Admit makes a person a member of the context's community, unless they are one.
func (tx *Tx) Admit(ctx context.Context, userID, name string, role apiv1.Role) error {
	caller := authz.CallerFrom(ctx)
	added, err := tx.InsertMember(ctx, db.InsertMemberParams{CommunityID: caller.CommunityID(), UserID: userID, Role: authz.RoleName(role)})
	if added > 0 {
		member := &eventsv1.Subject{Id: userID, Title: name, Url: tx.site.Profile(caller.CommunitySlug(), userID)}
		tx.Announce(ctx, "member.joined", member, Details{"role": authz.RoleName(role)})
	}
	return err
}

// Redeem gives a person what an invitation offers. It is not used up by someone who has that already.
func (tx *Tx) Redeem(ctx context.Context, token, userID, name string) (*communityv1.InviteOffer, error) {
	row, err := access.Invite(ctx, tx.Queries, token, userID)
	if err != nil {
		return nil, err
	}
	// Only the token says which community's turn to take, so it is read again in that turn.
	if _, err := tx.LockCommunity(ctx, row.Community.ID); err != nil {
		return nil, database.OrMissing(err, "invitation")
	}
	if row, err = access.Invite(ctx, tx.Queries, token, userID); err != nil {
		return nil, err
	}
	invite, offer := row.Invite, access.Offer(row)
	ctx = authz.WithCaller(ctx, authz.CallerFrom(ctx).In(row.Community.ID, row.Community.Slug))
	standing, err := tx.GetStanding(ctx, db.GetStandingParams{ActorID: &userID, Community: row.Community.Slug})
	switch role := authz.ParseRole(invite.Role); {
	case err != nil:
		return nil, err
	case standing.Banned:
		return nil, authz.ErrBanned
	case authz.ParseRole(nullable.OrZero(standing.MemberRole)) >= role:
		offer.Role = *standing.MemberRole
		return offer, nil
	case invite.UsedBy != nil:
		return nil, access.ErrDeadInvite
	case standing.MemberRole == nil:
		err = tx.Admit(ctx, userID, name, role)
	default:
		err = tx.SetMemberRole(ctx, db.SetMemberRoleParams{CommunityID: invite.CommunityID, UserID: userID, Role: invite.Role})
	}
	tx.Audit(ctx, "invite.accepted", invite.ID, Details{"role": invite.Role, "user_id": userID})
	return offer, errors.Join(err, tx.UseInvite(ctx, db.UseInviteParams{CommunityID: invite.CommunityID, ID: invite.ID, UserID: userID}))
}
