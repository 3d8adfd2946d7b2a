package mcpbridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestANewTopicIsToldOfThoseLikeIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.community.RestrictedCategory("staff")
	w.community.TopicIn("staff", w.community.Owner, "How do I rotate a certificate quietly?", "For staff.")
	w.community.AwaitIndex()
	agent := w.community.GatedAgent()
	w.community.HoldTopic(w.community.GatedAgent(), "Rotating a certificate")
	w.community.HoldTopic(agent, "Backups take hours")
	own := w.community.HoldTopic(agent, "Rotate certificate")
	const rotate = `{"category": "general", "title": "How can I rotate the certificate?", "content": "It expires."}`

	thread := object{
		"title": "How do I rotate a certificate?", "status": "open", "topic_id": w.topic,
		"url": w.URL + "/c/demo/t/how-do-i-rotate-a-certificate#post-" + w.reply,
	}
	// The list is empty if search takes over a second, as it can on a busy machine. A retry has it too.
	for _, when := range []string{"at first", "on a retry"} {
		stacktest.Poll(t, func(c *assert.CollectT) {
			held := w.call(t, agent.Key, "create_topic", rotate)
			require.Equal(c, apierr.ApprovalRequired, held.Code)
			assert.Equal(c, []any{thread, object{"title": "Rotate certificate", "status": "pending_approval", "approval_id": own}},
				parse[object](t, held.Details)["similar"], when)
		})
	}
	for _, when := range []string{"at first", "once it is searchable itself"} {
		stacktest.Poll(t, func(c *assert.CollectT) {
			assert.Equal(c, []any{thread}, w.must(t, "create_topic", rotate)["similar"], when)
		})
		w.community.AwaitIndex()
	}
	assert.Empty(t, w.must(t, "create_topic", `{"category": "general", "title": "Where are the logs?", "content": "Which host?"}`)["similar"])
}
