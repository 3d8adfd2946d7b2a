package write

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/auth/authz"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// Admit makes a person a member of the context's community, unless they are one.
func (tx *Tx) Admit(ctx context.Context, userID, name string, role apiv1.Role) error {
	caller := authz.CallerFrom(ctx)
	added, err := tx.InsertMember(ctx, db.InsertMemberParams{CommunityID: caller.CommunityID(), UserID: userID, Role: authz.RoleName(role)})
	if added > 0 {
		member := &eventsv1.Subject{Id: userID, Title: name, Url: tx.site.Profile(caller.CommunitySlug(), userID)}
		tx.Announce(ctx, eventtype.MemberJoined, member, Details{"role": authz.RoleName(role)})
	}
	return err
}
