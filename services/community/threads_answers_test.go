package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestCommentsAreNotAnswers(t *testing.T) {
	t.Parallel()
	w := newTown(t)
	asker, other := w.acme.Member("member"), w.acme.Member("member")
	topic := w.acme.Topic(asker, "Pump", "Why?")
	expect := func(want int) {
		t.Helper()
		assert.EqualValues(t, want, w.acme.Thread(topic).GetTopic().GetAnswerCount())
		list, err := w.Threads.ListTopics(asker.Ctx, &communityv1.ListTopicsRequest{Community: "acme", Status: "unanswered"})
		require.NoError(t, err)
		assert.Equal(t, want == 0, len(list.GetTopics()) == 1)
	}
	remove := func(id string) {
		w.must(w.Threads.DeletePost(w.acme.Owner.Ctx, &communityv1.DeletePostRequest{Community: "acme", PostId: id}))
	}

	comment, own := w.acme.ReplyTo(topic, other, topic, "Which pump?"), w.acme.Reply(asker, topic, "The red one.")
	expect(0)
	answer := w.acme.Reply(other, topic, "Air.")
	expect(1)
	for _, step := range []struct {
		solution string
		want     int
	}{{own, 2}, {answer, 1}, {comment, 2}} {
		w.acme.Solve(step.solution)
		expect(step.want)
	}
	remove(comment)
	expect(1)
	w.acme.Solve(answer)
	remove(answer)
	remove(own)
	expect(0)
}
