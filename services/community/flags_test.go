package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestFlagging(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	acme.RestrictedCategory("staff")
	agent := acme.GatedAgent()
	topic := acme.Topic(acme.Owner, "Cheap watches", "text")
	reply := acme.Reply(acme.Owner, topic, "Buy now")
	flag := func(who stacktest.Actor, targetType, id string) (string, error) {
		flag, err := h.Flags.FlagContent(who.Ctx, &communityv1.FlagContentRequest{
			Community: "acme", TargetType: targetType, PostId: id, Reason: "spam",
		})
		return flag.GetFlagId(), err
	}

	for targetType, id := range map[string]string{"": reply, "topic": topic, "user": acme.Owner.ID} {
		first, err := flag(agent, targetType, id)
		require.NoError(t, err)
		again, err := flag(agent, targetType, id)
		require.NoError(t, err)
		assert.Equal(t, first, again)
	}
	_, err := flag(acme.Member("member"), "post", reply)
	require.NoError(t, err)
	assert.Equal(t, 4, h.Count("SELECT count(*) FROM community.flags"))
	assert.Len(t, acme.Thread(topic).GetPosts(), 2, "flagging hides nothing")

	hidden := acme.TopicIn("staff", acme.Owner, "Salaries", "text")
	for targetType, id := range map[string]string{"post": hidden, "topic": reply, "message": reply, "user": reply} {
		_, err := flag(agent, targetType, id)
		stacktest.RequireCode(t, apierr.NotFound, err)
	}
}

func TestModeratorsWorkThroughTheQueue(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	reporter, moderator := acme.Member("member"), acme.Member("moderator")
	topic := acme.Topic(acme.Owner, "Cheap watches", "text")
	reply := acme.Reply(acme.Owner, topic, "Buy now")
	for _, id := range []string{reply, topic} {
		_, err := h.Flags.FlagContent(reporter.Ctx, &communityv1.FlagContentRequest{Community: "acme", PostId: id, Reason: "spam"})
		require.NoError(t, err)
	}
	list := func(status string) []*communityv1.Flag {
		list, err := h.Flags.ListFlags(moderator.Ctx, &communityv1.ListFlagsRequest{Community: "acme", Status: status})
		require.NoError(t, err)
		return list.GetFlags()
	}

	oldest := list("open")[0]
	assert.Equal(t, "Buy now", oldest.GetTarget().GetContent())
	assert.Equal(t, h.URL+"/c/acme/t/cheap-watches#post-"+reply, oldest.GetTarget().GetUrl().GetValue())
	_, err := h.Threads.DeletePost(moderator.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: reply})
	require.NoError(t, err)

	evidence := list("open")[0].GetTarget()
	assert.Equal(t, []string{"Buy now", acme.Owner.ID}, []string{evidence.GetContent(), evidence.GetAuthorId()})
	assert.True(t, evidence.GetDeleted())

	resolve := &communityv1.ResolveFlagRequest{Community: "acme", Id: oldest.GetId(), Note: "deleted"}
	resolved, err := h.Flags.ResolveFlag(moderator.Ctx, resolve)
	require.NoError(t, err)
	assert.Equal(t, "resolved", resolved.GetStatus())
	assert.Empty(t, resolved.GetTarget().GetContent())
	_, err = h.Flags.ResolveFlag(moderator.Ctx, resolve)
	stacktest.RequireCode(t, apierr.Conflict, err)
	assert.Equal(t, []int{1, 1, 2}, []int{len(list("open")), len(list("resolved")), len(list(""))})
}
