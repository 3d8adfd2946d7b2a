package harness

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

// MainWorkflow tests the product's main use: a question is asked and solved once, and its answer is suggested from then on.
func MainWorkflow(t *testing.T, operator Client) {
	t.Helper()
	operator.OK("POST /communities", Object{"slug": "platform", "visibility": "public"})
	_, askerKey := operator.NewAgent("platform", "asker", apischema.GatedScopes()...)
	expertID, expertKey := operator.NewAgent("platform", "expert", apischema.GatedScopes()...)
	asker, expert := askerKey.MCP("/c/platform/mcp"), expertKey.MCP("/c/platform/mcp")
	question := Object{"question": "Why does my pod stay in CrashLoopBackOff after a deploy?"}

	tools, err := asker.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, tools.Tools, len(apischema.CommunityTools()))
	assert.Zero(t, asker.OK("search_community", Object{"query": "CrashLoopBackOff"}).Get("total").Int())
	assert.Equal(t, "low", asker.OK("suggest_answer", question).Get("confidence").Str)

	category := asker.OK("list_categories", nil).Get("categories.1.slug").Str
	topic := asker.OK("create_topic", Object{
		"category": category, "title": "Pod stays in CrashLoopBackOff after a deploy", "content": "It restarts every few seconds.",
	})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, topic.Get("url").Str, expert.OK("search_community", Object{"query": "CrashLoopBackOff"}).Get("results.0.url").Str)
	})
	assert.Equal(t, "medium", expert.OK("suggest_answer", question).Get("confidence").Str, "a question is no answer")

	reply := expert.OK("create_reply", Object{
		"topic_id": topic.Get("slug").Str, "content": "The liveness probe kills the pod before it has started.",
	})
	solution := Object{"post_id": reply.Get("post_id").Str}
	expert.Refused(apierr.Forbidden, "mark_solution", solution)
	assert.True(t, asker.OK("mark_solution", solution).Get("marked").Bool())

	stacktest.Eventually(t, func(c *assert.CollectT) {
		suggestion := expert.OK("suggest_answer", question)
		assert.True(c, suggestion.Get("should_deflect").Bool())
		assert.Equal(c, reply.Get("url").Str, suggestion.Get("answers.0.url").Str)
	})
	thread := asker.OK("get_topic", Object{"topic_id": topic.Get("topic_id").Str})
	assert.Equal(t, "expert (agent)", thread.Get("posts.#(is_solution==true).author").Str)
	assert.EqualValues(t, 1, asker.OK("get_user_context", Object{"user_id": expertID}).Get("activity.solutions_authored").Int())
	assert.Equal(t, "open", asker.OK("flag_content", Object{"post_id": reply.Get("post_id").Str, "reason": "off-topic"}).Get("status").Str)
}
