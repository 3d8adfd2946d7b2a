package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func TestGroupChangesApplyFromTheNextRequest(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	member, admin := acme.Member("member"), acme.Owner.Ctx
	acme.RestrictedCategory("staff")
	acme.TopicIn("staff", acme.Owner, "Salaries", "text")
	acme.AwaitIndex()
	seesAfter := func(_ proto.Message, err error) bool {
		require.NoError(t, err)
		found, err := h.Search.Search(member.Ctx, &searchv1.SearchRequest{Community: "acme", Query: "salaries"})
		require.NoError(t, err)
		return found.GetTotal() > 0
	}
	join := &communityv1.PutGroupMemberRequest{Community: "acme", Slug: "staff", UserId: member.ID}

	assert.True(t, seesAfter(h.Groups.PutGroupMember(admin, join)))
	assert.False(t, seesAfter(h.Groups.RemoveGroupMember(admin, &communityv1.RemoveGroupMemberRequest{
		Community: "acme", Slug: "staff", UserId: member.ID,
	})))
	assert.True(t, seesAfter(h.Groups.PutGroupMember(admin, join)))
	assert.False(t, seesAfter(h.Bans.PutBan(admin, &communityv1.PutBanRequest{Community: "acme", UserId: member.ID})))
	assert.True(t, seesAfter(h.Bans.LiftBan(admin, &communityv1.LiftBanRequest{Community: "acme", UserId: member.ID})))
	assert.False(t, seesAfter(h.Members.RemoveMember(member.Ctx, &communityv1.RemoveMemberRequest{Community: "acme", UserId: member.ID})))
	_, err := h.Groups.PutGroupMember(admin, join)
	stacktest.RequireCode(t, apierr.NotFound, err)
	assert.False(t, seesAfter(h.Members.PutMember(member.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: member.ID})),
		"coming back restores no group")

	remove := &communityv1.DeleteGroupRequest{Community: "acme", Slug: "staff"}
	_, err = h.Groups.DeleteGroup(admin, remove)
	stacktest.RequireCode(t, apierr.Conflict, err)
	assert.False(t, seesAfter(h.Communities.UpdateCategory(admin, &communityv1.UpdateCategoryRequest{
		Community: "acme", Slug: "staff", Name: new("Staff"),
	})))
	assert.True(t, seesAfter(h.Communities.UpdateCategory(admin, &communityv1.UpdateCategoryRequest{
		Community: "acme", Slug: "staff", UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"groups"}},
	})))
	assert.True(t, seesAfter(h.Groups.DeleteGroup(admin, remove)))
}
