package access

import (
	"github.com/hamlet/hamlet/internal/api/nullable"
	"github.com/hamlet/hamlet/internal/auth/authz"
	accessv1 "github.com/hamlet/hamlet/proto/hamlet/access/v1"
	apiv1 "github.com/hamlet/hamlet/proto/hamlet/api/v1"
	"github.com/hamlet/hamlet/services/community/internal/db"
)

// applyMembership fills in the caller's role in a community, and what they may see of it.
func applyMembership(caller *accessv1.Caller, slug string, standing db.GetStandingRow) {
	who := authz.Caller{Caller: caller}
	caller.Label = nullable.OrZero(standing.Label)
	caller.Operator = standing.Operator && !who.HasNetworkKey()
	caller.Scopes = standing.Scopes
	caller.AutoApprove = standing.AutoApprove
	caller.Banned = standing.Banned
	caller.Role, caller.Joining = roleOf(who, standing)
	caller.OwnsAgents = standing.OwnsAgents && who.AtLeast(authz.Member)
	if standing.OwnerID != nil {
		caller.OwnerId = *standing.OwnerID
		caller.OwnerRole = authz.ParseRole(nullable.OrZero(standing.MemberRole))
	}
	if standing.CommunityID == nil {
		return
	}

	// An agent belongs to one community, and cannot see that there are others.
	visible := who.AtLeast(authz.Member) || *standing.Visibility == "public" && !who.IsAgent()
	caller.Community = &accessv1.Community{
		Id:              *standing.CommunityID,
		Slug:            slug,
		Visible:         visible,
		Network:         *standing.Network,
		Secrets:         *standing.Secrets,
		RecordQuestions: *standing.RecordQuestions,
		PersonalAgents:  *standing.PersonalAgents,
	}
	addVisibleCategories(who, standing)
}

// addVisibleCategories fills in the categories that the caller may see, if the community is visible to them.
func addVisibleCategories(who authz.Caller, standing db.GetStandingRow) {
	if !who.GetCommunity().GetVisible() {
		return
	}
	who.Community.WithdrawnVersion = standing.WithdrawnVersion
	for i, id := range standing.CategoryIDs {
		if !standing.CategoryRestricted[i] || who.AtLeast(authz.Moderator) || who.AtLeast(authz.Member) && standing.CategoryGranted[i] {
			category := &accessv1.Category{Id: id, Slug: standing.CategorySlugs[i], Restricted: standing.CategoryRestricted[i]}
			who.Community.Categories = append(who.Community.Categories, category)
		}
	}
}

func roleOf(caller authz.Caller, standing db.GetStandingRow) (role apiv1.Role, joining bool) {
	switch {
	case caller.IsAnonymous():
		return apiv1.Role_ROLE_ANYONE, false
	case standing.CommunityID == nil, standing.Banned, caller.HasNetworkKey():
		return apiv1.Role_ROLE_SIGNED_IN, false
	case caller.IsAgent() && *standing.AgentCommunityID == *standing.CommunityID:
		return authz.ParseRole(*standing.AgentRole), false
	case caller.IsAgent():
		return apiv1.Role_ROLE_SIGNED_IN, false
	case standing.MemberRole != nil:
		return authz.ParseRole(*standing.MemberRole), false
	case *standing.AutoJoin:
		return authz.Member, true
	default:
		return apiv1.Role_ROLE_SIGNED_IN, false
	}
}
