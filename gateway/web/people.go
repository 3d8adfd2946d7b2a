package web

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/etag"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func (s *site) peopleRoutes() {
	const (
		membersPath = adminPath + "/members"
		invitesPath = adminPath + "/invites"
		bansPath    = adminPath + "/bans"
		groupsPath  = adminPath + "/groups"
	)

	members := needs("admin", listing("members", "Members", s.members.ListMembers))
	s.page(membersPath, members)
	s.form(membersPath+"/{user_id}", members, keepListPosition(rpcAction(s.members.UpdateMember, "The role is saved.", membersPath)))
	s.form(membersPath+"/{user_id}/remove", members, keepListPosition(s.removeMember))

	invites := s.invitesPage
	s.pageWithForm(invitesPath, invites, func(v *visit) (outcome, error) {
		invite, err := submit(v, s.invites.CreateInvite)
		mailed := succeeded("The invitation is on its way to %s.", invite.GetEmail())
		return outcome{Next: v.fillPath(invitesPath), Secret: invite.GetUrl(), Notice: mailed}, err
	})
	s.form(invitesPath+"/{id}/revoke", invites,
		keepListPosition(rpcAction(s.invites.RevokeInvite, "The invitation is withdrawn.", invitesPath)))

	bans := listing("bans", "Bans", s.bans.ListBans)
	s.page(bansPath, bans)
	s.form(bansPath+"/{user_id}/lift", bans, keepListPosition(rpcAction(s.bans.LiftBan, "The ban is lifted.", bansPath)))
	s.pageWithForm("/c/{community}/u/{user_id}/ban", needs("moderator", s.banPage), rpcAction(s.bans.PutBan, "They are banned.", bansPath))

	const groupPath = groupsPath + "/{slug}"
	s.pageWithForm(groupsPath, listing("groups", "Groups", s.groups.ListGroups), func(v *visit) (outcome, error) {
		group, err := submit(v, s.groups.CreateGroup)
		return outcome{Next: v.In("admin", "groups", group.GetSlug()), Notice: succeeded("The group is created.")}, err
	})
	s.pageWithForm(groupPath, s.groupPage, s.updateGroup)
	s.form(groupPath+"/delete", s.groupPage, rpcAction(s.groups.DeleteGroup, "The group is deleted.", groupsPath))
	s.form(groupPath+"/members", s.groupPage, rpcAction(s.groups.PutGroupMember, "They are in the group now.", groupPath))
	s.form(groupPath+"/members/{user_id}/remove", s.groupPage,
		keepListPosition(rpcAction(s.groups.RemoveGroupMember, "They are no longer in the group.", groupPath)))
}

func (s *site) invitesPage(v *visit) error {
	invites, err := fetch(v, s.invites.ListInvites)
	if err != nil {
		return err
	}
	options, err := fetch(v, s.accounts.GetSignInOptions)
	return render(v, "invites", "Invitations", struct {
		*communityv1.ListInvitesResponse
		SendsMail bool
	}{invites, options.GetMail()}, err)
}

func (s *site) removeMember(v *visit) (outcome, error) {
	community, err := fetch(v, s.communities.GetCommunity)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Next: v.In("admin", "members"), Notice: succeeded("They are no longer a member.")}
	if community.GetAutoJoin() {
		done.Notice = succeeded("They have lost their role and their groups. " +
			"They can still post, because every account counts as a member here. To keep them out, ban them.")
	} else if community.GetVisibility() == "public" {
		done.Notice = succeeded("They are no longer a member. The community is public, so they can join again unless you ban them.")
	}
	_, err = submit(v, s.members.RemoveMember)
	return done, err
}

// banPage fills the form from the current ban, if there is one.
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

// updateGroup turns the lines of a text area into a list.
func (s *site) updateGroup(v *visit) (outcome, error) {
	form := maps.Clone(v.r.PostForm)
	if form.Has("provider_groups") {
		lines := strings.Split(form.Get("provider_groups"), "\n")
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		form["provider_groups"] = lines
	}
	_, err := callWith(v, form, s.groups.UpdateGroup)
	return outcome{Next: v.r.URL.Path, Notice: succeeded("The group is saved.")}, err
}

func (s *site) groupPage(v *visit) error {
	limit := new(int32(200))
	group, err := fetch(v, s.groups.GetGroup)
	if err != nil {
		return err
	}
	inGroup, err := fetch(v, s.groups.ListGroupMembers)
	if err != nil {
		return err
	}
	people, err := s.members.ListMembers(v.ctx, &communityv1.ListMembersRequest{
		Community: v.slug(),
		Limit:     limit,
		Cursor:    v.Query("people"),
	})
	if err != nil {
		return err
	}
	agents, err := s.agents.ListAgents(v.ctx, &communityv1.ListAgentsRequest{Community: v.slug(), Limit: limit, Personal: new(false)})
	return render(v, "group", group.GetName(), struct {
		*communityv1.ListGroupMembersResponse
		Group  *communityv1.Group
		People *communityv1.ListMembersResponse
		Agents []*communityv1.Agent
	}{inGroup, group, people, agents.GetAgents()}, err)
}
