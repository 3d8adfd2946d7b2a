package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestAuthorOrModeratorMarksTheSolution(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	stacktest.RecordEvents(t, h.DB)
	acme := h.Community("acme")
	asker, bystander := acme.Member("member"), acme.TrustedAgent()
	moderatorAgent := acme.Agent(&communityv1.CreateAgentRequest{
		Role: "moderator", Scopes: apischema.Scopes(), AutoApprove: apischema.GatedScopes(),
	})
	topic := acme.Topic(asker, "A question", "text")
	first, second := acme.Reply(bystander, topic, "first"), acme.Reply(bystander, topic, "second")
	mark := func(who stacktest.Actor, post string) error {
		_, err := h.Threads.MarkSolution(who.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: post})
		return err
	}

	assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, mark(bystander, first)).Message, "author or a moderator")
	stacktest.RequireCode(t, apierr.InvalidRequest, mark(asker, topic))
	assert.False(t, acme.Thread(topic).GetTopic().GetIsSolved())

	require.NoError(t, mark(asker, first))
	require.NoError(t, mark(asker, first))
	assert.Equal(t, 1, h.Count("SELECT count(*) FROM recorded_events WHERE type = 'solution.marked'"), "marking it again changes nothing")

	require.NoError(t, mark(moderatorAgent, second))
	thread := acme.Thread(topic)
	assert.Equal(t, second, thread.GetSolutionPostId().GetValue())
	assert.False(t, thread.GetPosts()[1].GetIsSolution())
	assert.True(t, thread.GetPosts()[2].GetIsSolution())
}
