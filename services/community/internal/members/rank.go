package members

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

func checkRank(caller authz.Caller, target db.Member) error {
	if !caller.AtLeast(authz.ParseRole(target.Role)) {
		return apierr.New(apierr.Forbidden, "Nobody may act against a member whose role is above their own.")
	}
	return nil
}

// checkNotLastOwner fails if the member is the community's last active owner.
func checkNotLastOwner(ctx context.Context, tx *write.Tx, member db.Member) error {
	if authz.ParseRole(member.Role) != authz.Owner {
		return nil
	}
	another, err := tx.HasOtherActiveOwner(ctx, member.CommunityID, member.UserID)
	if err == nil && !another {
		return apierr.New(apierr.Conflict, "This is the community's last owner. Make someone else an owner first.")
	}
	return err
}
