package community_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestDeletingACommunityLeavesNothingOfItAnywhere(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme, other := h.Community("acme"), h.Community("other")
	kept := other.Topic(other.Owner, "Buzzards", "text")
	member, agent := acme.Member("member"), acme.TrustedAgent()
	acme.RestrictedCategory("staff", member, agent)
	topic := acme.TopicIn("staff", agent, "Kestrels", "kestrel")
	acme.Solve(acme.Reply(member, topic, "kestrel"))
	acme.Article("Kestrels", "kestrel")
	_, flagErr := h.Flags.FlagContent(agent.Ctx, &communityv1.FlagContentRequest{Community: "acme", PostId: topic, Reason: "kestrel"})
	_, messageErr := h.Messages.CreateConversation(member.Ctx, &communityv1.CreateConversationRequest{
		Community: "acme", ParticipantIds: []string{acme.Owner.ID}, Content: "kestrel",
	})
	require.NoError(t, errors.Join(flagErr, messageErr))
	_, err := h.Threads.CreateTopic(acme.GatedAgent().Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: "kestrel", Content: "kestrel",
	})
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)
	acme.AwaitIndex()
	require.Subset(t, stacktest.TablesWith(t, h.DB, "kestrel"), []string{"approvals.approvals", "community.messages", "search.blocks"})

	// A service that is down hears of it when it returns, whatever NATS has lost.
	h.Stop(component.Approvals)
	_, err = h.Communities.DeleteCommunity(acme.Owner.Ctx, &communityv1.DeleteCommunityRequest{Community: "acme"})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.True(c, h.StreamHas("community.deleted")) })
	stacktest.Poll(t, func(c *assert.CollectT) { assert.False(c, h.StreamHas("community.deleted")) })
	require.NoError(t, h.Resume(t.Context(), component.Approvals))
	stacktest.Poll(t, func(c *assert.CollectT) {
		require.False(c, h.StreamHas("kestrel"))
		assert.Empty(c, stacktest.TablesWith(t, h.DB, "kestrel"))
		assert.Equal(c, []string{"community.audit_entries"}, stacktest.TablesWith(t, h.DB, acme.ID), "only the record of its deletion")
	})
	assert.Zero(t, h.Count("SELECT count(*) FROM community.audit_entries WHERE community_id = $1", acme.ID))
	assert.Equal(t, []string{kept}, other.Find("buzzards"))
	assert.Empty(t, h.Community("acme").Find("kestrels"))
	assert.Equal(t, 1,
		h.Count("SELECT count(*) FROM community.audit_entries WHERE action = 'community.deleted' AND actor_id = $1", acme.Owner.ID))
}

func TestOnlyAnEmptyCategoryThatIsNotTheLastCanGo(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "A question", "text")
	remove := func(slug string) error {
		_, err := h.Communities.DeleteCategory(acme.Owner.Ctx, &communityv1.DeleteCategoryRequest{Community: "acme", Slug: slug})
		return err
	}

	stacktest.RequireCode(t, apierr.Conflict, remove("general"))
	_, err := h.Threads.DeleteTopic(acme.Owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic})
	require.NoError(t, errors.Join(err, remove("general")))
	stacktest.RequireCode(t, apierr.Conflict, remove("support"))
}
