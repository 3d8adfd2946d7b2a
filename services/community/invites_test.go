package community_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func invite(t *testing.T, h *stacktest.Hamlet, inviter stacktest.Actor, role string) *communityv1.Invite {
	t.Helper()
	invite, err := h.Invites.CreateInvite(inviter.Ctx, &communityv1.CreateInviteRequest{Community: "acme", Role: role})
	require.NoError(t, err)
	return invite
}

func accept(h *stacktest.Hamlet, who stacktest.Actor, invite *communityv1.Invite) error {
	_, err := h.Invites.AcceptInvite(who.Ctx, &communityv1.AcceptInviteRequest{Token: invite.GetToken()})
	return err
}

func TestInvitationLetsItsHolderSignUp(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_SIGNUP": "invite"})
	operator := h.Operator()
	_, err := h.Communities.CreateCommunity(operator.Ctx, &communityv1.CreateCommunityRequest{Slug: "acme", Visibility: "private"})
	require.NoError(t, err)
	token := invite(t, h, operator, "moderator").GetToken()
	signUp := func(email, token string) (*communityv1.User, error) {
		return h.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{
			Name: "Newcomer", Email: email, Password: stacktest.Password, InviteToken: token,
		})
	}

	_, err = signUp(operator.Email, "hmlt_i_guess")
	stacktest.RequireCode(t, apierr.NotFound, err)
	_, err = signUp(operator.Email, token)
	stacktest.RequireCode(t, apierr.Conflict, err)

	user, err := signUp("first@example.com", token+"\n")
	require.NoError(t, err)
	member, err := h.Members.GetMember(operator.Ctx, &communityv1.GetMemberRequest{Community: "acme", UserId: user.GetId()})
	require.NoError(t, err)
	assert.Equal(t, "moderator", member.GetRole())
	_, err = signUp("second@example.com", token)
	stacktest.RequireCode(t, apierr.NotFound, err)
}

func TestInvitationWorksOnce(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	link := invite(t, h, acme.Owner, "")
	require.NoError(t, accept(h, acme.Owner, link), "a member who opens it does not use it up")

	people := []stacktest.Actor{h.Person("One"), h.Person("Two"), h.Person("Three")}
	results := make([]error, len(people))
	var racing sync.WaitGroup
	for i, person := range people {
		racing.Go(func() { results[i] = accept(h, person, link) })
	}
	racing.Wait()
	assert.Equal(t, 2, h.Count("SELECT count(*) FROM community.members"))

	winner := people[slices.Index(results, nil)]
	require.NoError(t, accept(h, winner, link))
	_, err := h.Members.RemoveMember(acme.Owner.Ctx, &communityv1.RemoveMemberRequest{Community: "acme", UserId: winner.ID})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.NotFound, accept(h, winner, link))
}

func TestInvitationBecomesInvalid(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	admin, guest := acme.Member("admin"), h.Person("Guest")
	_, err := h.Invites.CreateInvite(admin.Ctx, &communityv1.CreateInviteRequest{Community: "acme", Role: "owner"})
	stacktest.RequireCode(t, apierr.Forbidden, err)

	expired, revoked, orphaned := invite(t, h, acme.Owner, ""), invite(t, h, acme.Owner, ""), invite(t, h, admin, "admin")
	h.Exec("UPDATE community.invites SET expires_at = now() WHERE id = $1", expired.GetId())
	_, err = h.Invites.RevokeInvite(admin.Ctx, &communityv1.RevokeInviteRequest{Community: "acme", Id: revoked.GetId()})
	require.NoError(t, err)
	_, err = h.Members.UpdateMember(acme.Owner.Ctx, &communityv1.UpdateMemberRequest{
		Community: "acme", UserId: admin.ID, Role: new("member"),
	})
	require.NoError(t, err)
	for _, dead := range []*communityv1.Invite{expired, revoked, orphaned} {
		stacktest.RequireCode(t, apierr.NotFound, accept(h, guest, dead))
	}

	_, err = h.Bans.PutBan(acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: guest.ID})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.Forbidden, accept(h, guest, invite(t, h, acme.Owner, "")))
}
