package queue

import (
	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/services/approvals/internal/db"
)

var errNotReviewer = apierr.New(apierr.Forbidden, "Only a moderator may decide this write.")

// moderates is false for every agent, even one with the moderator role.
func moderates(caller authz.Caller) bool { return !caller.IsAgent() && caller.AtLeast(authz.Moderator) }

// mayReview reports whether the caller is a moderator, or owns the requester and is still a member.
func mayReview(caller authz.Caller, row db.Approval) bool {
	return moderates(caller) || caller.GetOwnsAgents() && nullable.OrZero(row.OwnerID) == caller.GetActorId()
}

func mayRead(caller authz.Caller, row db.Approval) bool {
	return mayReview(caller, row) || row.RequesterID == caller.GetActorId()
}

// decodeToDecide is [decode] for a caller who wants to decide the write. It does not tell a member whether another's write exists.
func decodeToDecide(caller authz.Caller, row db.Approval, err error) (held, error) {
	h, err := decode(row, err)
	switch {
	case moderates(caller), err != nil && !apierr.Is(err, apierr.NotFound):
		return h, err
	case err != nil || !mayReview(caller, row) || caller.GetCommunity().GetPersonalAgents() != "self_approved":
		return held{}, errNotReviewer
	default:
		return h, nil
	}
}
