package members

import (
	"context"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/authz"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func checkGrant(caller authz.Caller, role apiv1.Role) error {
	if !caller.AtLeast(role) {
		return apierr.New(apierr.Forbidden, "Nobody may grant a role above their own.")
	}
	return nil
}

func checkRank(caller authz.Caller, target db.Member) error {
	if !caller.AtLeast(authz.ParseRole(target.Role)) {
		return apierr.New(apierr.Forbidden, "Nobody may act against a member whose role is above their own.")
	}
	return nil
}

// keepAnOwner refuses to take a member's role from them if they are the last owner.
func keepAnOwner(ctx context.Context, tx *write.Tx, member db.Member) error {
	if authz.ParseRole(member.Role) != authz.Owner {
		return nil
	}
	owners, err := tx.CountOwners(ctx, member.CommunityID)
	if err == nil && owners <= 1 {
		return apierr.New(apierr.Conflict, "This is the community's last owner. Make someone else an owner first.")
	}
	return err
}
