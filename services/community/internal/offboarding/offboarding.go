// Package offboarding ends what acts in the name of a person who has been banned, removed or deactivated.
package offboarding

import (
	"context"

	"github.com/hamlet/hamlet/internal/api/eventtype"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/platform/events"
	eventsv1 "github.com/hamlet/hamlet/proto/hamlet/events/v1"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

// Person deletes a person's agents with their keys and grants, and expires the held writes of the person and of those agents.
// It applies to the caller's community, or to every community if the call names none.
func Person(ctx context.Context, tx *write.Tx, userID string) error {
	owned, err := tx.ListAgentsOfOwner(ctx, userID, nullable.IfSet(tx.Caller.CommunityID()))
	if err != nil {
		return err
	}
	for _, agent := range owned {
		inItsCommunity := authz.WithCaller(ctx, tx.Caller.In(agent.CommunityID, agent.CommunitySlug))
		if err := Agent(inItsCommunity, tx, agent.ID, agent.Name); err != nil {
			return err
		}
	}
	expireHeldWrites(ctx, tx, userID)
	return nil
}

// Agent deletes one agent of the context's community. It keeps the agent's actor, so that its posts keep their author.
func Agent(ctx context.Context, tx *write.Tx, id, name string) error {
	community := authz.CallerFrom(ctx).CommunityID()
	tx.Audit(ctx, "agent.deleted", id, write.Details{"name": name})
	expireHeldWrites(ctx, tx, id)
	if err := tx.DeleteAllKeys(ctx, id); err != nil {
		return err
	}
	if err := tx.LeaveAllGroups(ctx, community, id); err != nil {
		return err
	}
	return tx.DeleteAgent(ctx, community, id)
}

func expireHeldWrites(ctx context.Context, tx *write.Tx, requesterID string) {
	tx.Publish(events.New(ctx, eventtype.RequesterRemoved, &eventsv1.Subject{Id: requesterID}))
}
