package community_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestRepliesFormChains(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "A question", "opening")
	answer := acme.Reply(acme.Owner, "a-question", "answer")
	comment := acme.ReplyTo(answer, acme.Owner, topic, "comment")
	acme.ReplyTo(comment, acme.Owner, topic, "retort")
	acme.ReplyTo(topic, acme.Owner, topic, "aside")

	type place struct {
		content, parent string
		depth           int32
	}
	thread := acme.Thread(topic)
	var got []place
	for _, post := range thread.GetPosts() {
		got = append(got, place{post.GetContent(), post.GetParentPostId().GetValue(), post.GetDepth()})
	}
	assert.Equal(t, []place{
		{"opening", "", 0}, {"answer", "", 0}, {"comment", answer, 1}, {"retort", comment, 2}, {"aside", topic, 1},
	}, got)
	assert.EqualValues(t, 4, thread.GetTopic().GetReplyCount())
	assert.Equal(t, thread.GetPosts()[4].GetCreatedAt().AsTime(), thread.GetTopic().GetLastActivityAt().AsTime())
}

func TestReplyIsRefused(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	open, locked, full := acme.Topic(acme.Owner, "Open",
		"text"), acme.Topic(acme.Owner, "Locked", "text"), acme.Topic(acme.Owner, "Full", "text")
	acme.Lock(locked)
	h.Exec("UPDATE community.topics SET reply_count = 9999 WHERE id = $1", full)
	acme.Reply(acme.Owner, full, "the ten thousandth")
	reply := func(topic, parent string) error {
		_, err := h.Threads.CreateReply(acme.Owner.Ctx, &communityv1.CreateReplyRequest{
			Community: "acme", TopicId: topic, ParentPostId: parent, Content: "text",
		})
		return err
	}

	stacktest.RequireCode(t, apierr.Locked, reply(locked, ""))
	assert.Contains(t, stacktest.RequireCode(t, apierr.Locked, reply(full, "")).Message, "10000")
	assert.True(t, acme.Thread(full).GetTopic().GetLocked())
	stacktest.RequireCode(t, apierr.NotFound, reply("no-such-topic", ""))
	stacktest.RequireCode(t, apierr.NotFound, reply(open, locked))
	stacktest.RequireCode(t, apierr.InvalidRequest, reply(open, "first"))
}
