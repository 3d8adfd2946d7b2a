package community_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestGroupsFollowTheProvidersClaim(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	h := stacktest.Start(t, p.settings(), settings.Env{"HAMLET_OIDC_GROUPS_CLAIM": "teams"})
	acme := h.Community("acme")
	added := acme.Member("member")
	acme.RestrictedCategory("staff", added)
	_, err := h.Groups.UpdateGroup(acme.Owner.Ctx, &communityv1.UpdateGroupRequest{Community: "acme", Slug: "staff", ProviderGroups: []string{"SRE"}})
	require.NoError(t, err)
	signOn := func(person claims) stacktest.Actor {
		signIn, err := h.Accounts.FinishSingleSignOn(t.Context(), &communityv1.FinishSingleSignOnRequest{
			Answer: p.answerFor(t, h, person.with("sub", "engineer")),
		})
		require.NoError(t, err)
		return stacktest.Actor{ID: signIn.GetUser().GetId(), Ctx: h.As(signIn.GetToken())}
	}

	person := signOn(claims{"teams": []string{"all", "SRE"}})
	assert.NotContains(t, categoriesSeenBy(t, h, person), "staff", "they have not joined")
	_, err = h.Members.PutMember(person.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: person.ID})
	require.NoError(t, err)
	agent := acme.PersonalAgent(person)
	list, err := h.Groups.ListGroupMembers(acme.Owner.Ctx, &communityv1.ListGroupMembersRequest{Community: "acme", Slug: "staff"})
	require.NoError(t, err)
	require.Len(t, list.GetMembers(), 2)
	assert.Equal(t, []bool{false, true}, []bool{list.GetMembers()[0].GetFromProvider(), list.GetMembers()[1].GetFromProvider()})
	_, err = h.Groups.RemoveGroupMember(acme.Owner.Ctx, &communityv1.RemoveGroupMemberRequest{Community: "acme", Slug: "staff", UserId: person.ID})
	stacktest.RequireCode(t, apierr.Conflict, err)

	for _, c := range []struct {
		sent   claims
		inside bool
	}{
		{claims{"teams": []string{"all", "sre"}}, false},
		{claims{"teams": "SRE"}, true},
		{claims{}, false},
		{claims{"userinfo": claims{"teams": []string{"SRE"}}}, true},
		{claims{"userinfo": http.StatusBadGateway}, false},
		{claims{"teams": []string{"\x00", "SRE"}}, true},
		{claims{"teams": claims{"SRE": true}, "groups": []string{"SRE"}}, false},
	} {
		signOn(c.sent)
		for _, actor := range []stacktest.Actor{person, agent} {
			assert.Equal(t, c.inside, slices.Contains(categoriesSeenBy(t, h, actor), "staff"), c.sent)
		}
	}
	assert.Contains(t, categoriesSeenBy(t, h, added), "staff")
}
