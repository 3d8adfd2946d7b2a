package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestWhoMayPutAMember(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	admin, moderator, member, outsider := acme.Member("admin"), acme.Member("moderator"), acme.Member("member"), h.Person("Outsider")
	put := func(caller, target stacktest.Actor, role string) error {
		_, err := h.Members.PutMember(caller.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: target.ID, Role: role})
		return err
	}

	for name, err := range map[string]error{
		"joining as an admin":        put(outsider, outsider, "admin"),
		"promoting oneself":          put(member, member, "moderator"),
		"a moderator changing roles": put(moderator, member, "moderator"),
		"adding who has not asked":   put(admin, outsider, "member"),
		"granting above one's own":   put(admin, member, "owner"),
		"demoting one's better":      put(admin, acme.Owner, "member"),
	} {
		assert.True(t, apierr.Is(err, apierr.Forbidden), "%s: %v", name, err)
	}
	stacktest.RequireCode(t, apierr.Conflict, put(acme.Owner, acme.Owner, "admin"))

	require.NoError(t, put(moderator, moderator, ""))
	require.NoError(t, put(acme.Owner, admin, "owner"))
	require.NoError(t, put(acme.Owner, acme.Owner, "member"))
	_, err := h.Communities.UpdateCommunity(admin.Ctx, &communityv1.UpdateCommunityRequest{Community: "acme", Visibility: new("private")})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.NotFound, put(outsider, outsider, ""))
	require.NoError(t, put(h.Operator(), outsider, "admin"))

	list, err := h.Members.ListMembers(member.Ctx, &communityv1.ListMembersRequest{Community: "acme"})
	require.NoError(t, err)
	roles := map[string]string{}
	for _, m := range list.GetMembers() {
		roles[m.GetId()] = m.GetRole()
		assert.Equal(t, m.GetId() == member.ID, m.GetEmail() != nil, "a member sees only their own address")
	}
	assert.Equal(t, map[string]string{
		acme.Owner.ID: "member", admin.ID: "owner", moderator.ID: "moderator", member.ID: "member", outsider.ID: "admin",
	}, roles)
}
