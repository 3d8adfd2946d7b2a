package web

import (
	"cmp"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) peopleRoutes() {
	const membersPath, invitesPath, bansPath, groupsPath = adminPath + "/members", adminPath + "/invites", adminPath + "/bans", adminPath + "/groups"

	members := needs("admin", listing("members", "Members", s.members.ListMembers))
	s.page(membersPath, members)
	s.form(membersPath+"/{user_id}", members, inPlace(simply(s.members.UpdateMember, "The role is saved.", membersPath)))
	s.form(membersPath+"/{user_id}/remove", members, inPlace(s.removeMember))

	invites := listing("invites", "Invitations", s.invites.ListInvites)
	s.pageWithForm(invitesPath, invites, func(v *visit) (outcome, error) {
		invite, err := submit(v, s.invites.CreateInvite)
		return outcome{Next: v.fill(invitesPath), Secret: invite.GetUrl()}, err
	})
	s.form(invitesPath+"/{id}/revoke", invites, inPlace(simply(s.invites.RevokeInvite, "The invitation is withdrawn.", invitesPath)))

	bans := listing("bans", "Bans", s.bans.ListBans)
	s.page(bansPath, bans)
	s.form(bansPath+"/{user_id}/lift", bans, inPlace(simply(s.bans.LiftBan, "The ban is lifted.", bansPath)))
	s.pageWithForm("/c/{community}/u/{user_id}/ban", needs("moderator", s.banPage), simply(s.bans.PutBan, "They are banned.", bansPath))

	const groupPath = groupsPath + "/{slug}"
	s.pageWithForm(groupsPath, listing("groups", "Groups", s.groups.ListGroups), func(v *visit) (outcome, error) {
		group, err := submit(v, s.groups.CreateGroup)
		return outcome{Next: v.In("admin", "groups", group.GetSlug()), Notice: succeeded("The group is created.")}, err
	})
	s.pageWithForm(groupPath, s.groupPage, simply(s.groups.UpdateGroup, "The group is renamed.", groupPath))
	s.form(groupPath+"/delete", s.groupPage, simply(s.groups.DeleteGroup, "The group is deleted.", groupsPath))
	s.form(groupPath+"/members", s.groupPage, simply(s.groups.PutGroupMember, "They are in the group now.", groupPath))
	s.form(groupPath+"/members/{user_id}/remove", s.groupPage, inPlace(simply(s.groups.RemoveGroupMember, "They are no longer in the group.", groupPath)))
}

func (s *site) removeMember(v *visit) (outcome, error) {
	community, err := fetch(v, s.communities.GetCommunity)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Next: v.In("admin", "members"), Notice: succeeded("They are no longer a member.")}
	if community.GetAutoJoin() {
		done.Notice = succeeded("They have lost their role and their groups. They can still post, because every account counts as a member here. " +
			"To keep them out, ban them.")
	} else if community.GetVisibility() == "public" {
		done.Notice = succeeded("They are no longer a member. The community is public, so they can join again unless you ban them.")
	}
	_, err = submit(v, s.members.RemoveMember)
	return done, err
}

// banPage starts from the ban that is in force, if there is one.
func (s *site) banPage(v *visit) error {
	profile, err := fetch(v, s.members.GetUserContext)
	if err != nil {
		return err
	}
	ban, err := fetch(v, s.bans.GetBan)
	if err != nil && !apierr.Is(err, apierr.NotFound) {
		return err
	}
	var until string
	if ban.GetUntil() != nil {
		until = ban.GetUntil().AsTime().Format(time.DateOnly)
	}
	return render(v, "ban", "Ban", struct {
		User           *communityv1.UserContext_User
		Ban            *communityv1.Ban
		Until, Version string
	}{profile.GetUser(), ban, until, cmp.Or(ban.GetVersion(), etag.None)})
}

func (s *site) groupPage(v *visit) error {
	most := new(int32(200))
	group, groupErr := fetch(v, s.groups.GetGroup)
	inGroup, inGroupErr := fetch(v, s.groups.ListGroupMembers)
	people, peopleErr := s.members.ListMembers(v.ctx, &communityv1.ListMembersRequest{Community: v.slug(), Limit: most, Cursor: v.Query("people")})
	agents, agentsErr := s.agents.ListAgents(v.ctx, &communityv1.ListAgentsRequest{Community: v.slug(), Limit: most})
	return render(v, "group", group.GetName(), struct {
		*communityv1.ListGroupMembersResponse
		Group  *communityv1.Group
		People *communityv1.ListMembersResponse
		Agents []*communityv1.Agent
	}{inGroup, group, people, agents.GetAgents()}, groupErr, inGroupErr, peopleErr, agentsErr)
}
