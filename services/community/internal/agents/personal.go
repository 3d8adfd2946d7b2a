package agents

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
	"github.com/hamlet/hamlet/services/community/internal/write"
)

const maxPerOwner = 50

var (
	errNotPersonal = apierr.New(apierr.Forbidden,
		"Only an admin may manage the community's own agents. To make one of your own, send `personal: true`.").
		WithPageMessage("You need to be an admin to manage the community's own agents.")
	errTurnedOff   = apierr.New(apierr.Forbidden, "Personal agents are turned off in this community. An admin can turn them on.")
	errAutoApprove = apierr.New(apierr.Forbidden, "Only an admin may let an agent publish without approval.")
	errRole        = apierr.New(apierr.Forbidden, `A personal agent always has the role "member".`)
)

func isOwner(caller authz.Caller, row db.GetAgentRow) bool {
	return nullable.OrZero(row.Actor.OwnerID) == caller.GetActorId()
}

func checkTurnedOn(caller authz.Caller) error {
	if caller.GetCommunity().GetPersonalAgents() == "off" {
		return errTurnedOff
	}
	return nil
}

func checkNewPersonal(ctx context.Context, tx *write.Tx, req *communityv1.CreateAgentRequest) error {
	if err := checkTurnedOn(tx.Caller); err != nil {
		return err
	}
	owned, err := tx.ListAgentsOfOwner(ctx, tx.Caller.GetActorId(), new(tx.Caller.CommunityID()))
	switch {
	case err != nil:
		return err
	case req.GetRole() == "moderator":
		return errRole
	case len(req.GetAutoApprove()) > 0 && !tx.Caller.AtLeast(authz.Admin):
		return errAutoApprove
	case len(owned) >= maxPerOwner:
		return apierr.New(apierr.Conflict, "You have %d agents here, which is the limit. Delete one that you no longer use.", len(owned))
	default:
		return nil
	}
}

// applyPersonalRules checks the changes that have been made to a personal agent's row, and notes who disabled it.
func applyPersonalRules(caller authz.Caller, row *db.GetAgentRow, disables bool, changes write.Details) error {
	_, changesAutoApprove := changes["auto_approve"]
	_, changesDisabled := changes["disabled"]
	isAdmin := caller.AtLeast(authz.Admin)
	switch {
	case row.Agent.Role != "member":
		return errRole
	case changesAutoApprove && !isAdmin:
		return errAutoApprove
	case changesDisabled && row.Agent.DisabledByAdmin && !isAdmin:
		return apierr.New(apierr.Forbidden, "An admin disabled this agent, so only an admin may enable it.")
	case disables && !isOwner(caller, *row):
		write.Set(changes, "disabled_by_admin", &row.Agent.DisabledByAdmin, new(true))
	case changesDisabled:
		row.Agent.DisabledByAdmin = false
	}
	return nil
}

// checkMayAddKey keeps even an admin from getting a key that writes in another member's name.
func checkMayAddKey(caller authz.Caller, row db.GetAgentRow) error {
	switch {
	case row.Actor.OwnerID == nil:
		return nil
	case !isOwner(caller, row):
		return apierr.New(apierr.Forbidden, "Only its owner may add a key to a personal agent.")
	default:
		return checkTurnedOn(caller)
	}
}

// ForClient returns the id of the caller's personal agent for an OAuth client. It creates the agent, or adds the scopes to it.
func ForClient(ctx context.Context, tx *write.Tx, clientID, name string, scopes []string) (string, error) {
	if err := checkTurnedOn(tx.Caller); err != nil {
		return "", err
	}
	existing, err := tx.FindAgentOfClient(ctx, db.FindAgentOfClientParams{
		CommunityID: tx.Caller.CommunityID(), OwnerID: tx.Caller.GetActorId(), ClientID: clientID,
	})
	row := db.GetAgentRow(existing)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		row, err = create(ctx, tx, &communityv1.CreateAgentRequest{Name: name, Scopes: scopes, Personal: true}, &clientID)
	case err != nil:
	case row.Agent.Disabled:
		err = apierr.New(apierr.Forbidden, "Your agent for this client, %s, is disabled. Enable it first.", row.Actor.Name)
	default:
		row, err = update(ctx, tx, row, &communityv1.UpdateAgentRequest{Scopes: slices.Concat(row.Agent.Scopes, scopes)})
	}
	return row.Agent.ID, err
}
