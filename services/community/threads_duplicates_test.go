package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestADuplicatesWordingLeadsToItsOriginalsAnswer(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	owner := w.acme.Owner
	const question = "Why does no water come out after the winter?"
	original := w.acme.Topic(owner, pumpQuestion, "It runs dry.")
	solution := w.acme.Reply(owner, original, "Fill the casing first.")
	w.acme.Solve(solution)
	duplicate, second := w.acme.Topic(owner, question, "Nothing comes out."), w.acme.Topic(owner, "No water after the winter", "None.")
	w.acme.RestrictedCategory("staff")
	update := func(req *communityv1.UpdateTopicRequest) error {
		req.Community = "acme"
		_, err := w.Threads.UpdateTopic(owner.Ctx, req)
		w.acme.AwaitIndex()
		return err
	}
	closeAs := func(topic, of string) error {
		return update(&communityv1.UpdateTopicRequest{TopicId: topic, DuplicateOf: &of})
	}
	originalOf := func(topic string) string { return w.acme.Thread(topic).GetTopic().GetDuplicateOf().GetValue() }

	require.NoError(t, closeAs(second, duplicate))
	assert.False(t, w.suggest(question).GetShouldDeflect())
	require.NoError(t, closeAs(duplicate, w.acme.Thread(original).GetTopic().GetUrl()))
	assert.Equal(t, original, originalOf(second))
	found := w.suggest(question)
	assert.True(t, found.GetShouldDeflect())
	require.Len(t, found.GetAnswers(), 1)
	assert.Equal(t, solution, found.GetAnswers()[0].GetSourceId())
	assert.Equal(t, pumpQuestion, found.GetAnswers()[0].GetTitle())

	stacktest.RequireCode(t, apierr.InvalidRequest, closeAs(original, second))
	stacktest.RequireCode(t, apierr.InvalidRequest, closeAs(second, w.acme.TopicIn("staff", owner, "Hidden", "For staff.")))
	_, err := w.Threads.CreateReply(owner.Ctx, &communityv1.CreateReplyRequest{Community: "acme", TopicId: duplicate, Content: "Me too."})
	stacktest.RequireCode(t, apierr.Locked, err)
	unanswered, err := w.Threads.ListTopics(t.Context(), &communityv1.ListTopicsRequest{Community: "acme", Status: "unanswered"})
	require.NoError(t, err)
	assert.Empty(t, unanswered.GetTopics())

	require.NoError(t, update(&communityv1.UpdateTopicRequest{TopicId: original, Category: new("staff")}))
	found = w.suggest(question)
	assert.False(t, found.GetShouldDeflect())
	assert.Equal(t, duplicate, found.GetAnswers()[0].GetSourceId())

	require.NoError(t, closeAs(second, ""))
	w.must(w.Threads.DeleteTopic(owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: original}))
	assert.Empty(t, originalOf(second)+originalOf(duplicate))
}

func TestTheAskerHearsOfADuplicate(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	asker := w.acme.Member("member")
	original, repeated := w.acme.Topic(w.acme.Owner, "Pump", "Why?"), w.acme.Topic(asker, "Pump again", "Why?")
	w.must(w.Threads.UpdateTopic(
		w.acme.Owner.Ctx, &communityv1.UpdateTopicRequest{Community: "acme", TopicId: repeated, DuplicateOf: &original},
	))
	assert.Equal(t, []string{"duplicate: Pump again"}, w.unread(asker))
	state, err := communityv1.NewQuestionServiceClient(w.Conns[component.Community]).CheckQuestion(asker.Ctx,
		&communityv1.CheckQuestionRequest{Community: "acme", QuestionId: repeated})
	require.NoError(t, err)
	assert.Equal(t, []string{"duplicate", original}, []string{state.GetStatus(), state.GetDuplicateOf()})
}
