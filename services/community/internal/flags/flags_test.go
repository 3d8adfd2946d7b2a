package flags_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/stack/stacktest"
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
		flag, err := h.Flags.FlagContent(who.Ctx, &communityv1.FlagContentRequest{Community: "acme", TargetType: targetType, PostId: id, Reason: "spam"})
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
