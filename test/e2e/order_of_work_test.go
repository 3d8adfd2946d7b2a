package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/stack/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestOrderOfWorkInOneProcess(t *testing.T) {
	t.Parallel()
	orderOfWork(t, harness.StartDev(t, t.TempDir()).Operator)
}

func TestOrderOfWorkInSeparateProcesses(t *testing.T) {
	t.Parallel()
	orderOfWork(t, harness.StartCluster(t, 2).Operator)
}

// orderOfWork is the main job: a question is asked and solved once, and deflects from then on.
func orderOfWork(t *testing.T, operator harness.Client) {
	t.Helper()
	operator.OK("POST /communities", object{"slug": "platform"})
	_, askerKey := operator.NewAgent("platform", "asker", stacktest.GatedScopes...)
	expertID, expertKey := operator.NewAgent("platform", "expert", stacktest.GatedScopes...)
	asker, expert := askerKey.MCP("/c/platform/mcp"), expertKey.MCP("/c/platform/mcp")
	question := object{"question": "Why does my pod stay in CrashLoopBackOff after a deploy?"}

	tools, err := asker.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, tools.Tools, 9)
	assert.Zero(t, asker.OK("search_community", object{"query": "CrashLoopBackOff"}).Get("total").Int())
	assert.Equal(t, "low", asker.OK("suggest_answer", question).Get("confidence").Str)

	category := asker.OK("list_categories", nil).Get("categories.1.slug").Str
	topic := asker.OK("create_topic", object{
		"category": category, "title": "Pod stays in CrashLoopBackOff after a deploy", "content": "It restarts every few seconds.",
	})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, topic.Get("url").Str, expert.OK("search_community", object{"query": "CrashLoopBackOff"}).Get("results.0.url").Str)
	})
	assert.Equal(t, "medium", expert.OK("suggest_answer", question).Get("confidence").Str, "a question is no answer")

	reply := expert.OK("create_reply", object{"topic_id": topic.Get("slug").Str, "content": "The liveness probe kills the pod before it has started."})
	solution := object{"post_id": reply.Get("post_id").Str}
	expert.Refused(apierr.Forbidden, "mark_solution", solution)
	assert.True(t, asker.OK("mark_solution", solution).Get("marked").Bool())

	stacktest.Eventually(t, func(c *assert.CollectT) {
		suggestion := expert.OK("suggest_answer", question)
		assert.True(c, suggestion.Get("should_deflect").Bool())
		assert.Equal(c, reply.Get("url").Str, suggestion.Get("answers.0.url").Str)
	})
	thread := asker.OK("get_topic", object{"topic_id": topic.Get("topic_id").Str})
	assert.Equal(t, "expert (agent)", thread.Get("posts.#(is_solution==true).author").Str)
	assert.EqualValues(t, 1, asker.OK("get_user_context", object{"user_id": expertID}).Get("activity.solutions_authored").Int())
	assert.Equal(t, "open", asker.OK("flag_content", object{"post_id": reply.Get("post_id").Str, "reason": "off-topic"}).Get("status").Str)
}

// BenchmarkTimeToSearchable reports how long after its write returns a post can be found, and that as a multiple of the write.
func BenchmarkTimeToSearchable(b *testing.B) {
	operator := harness.StartDev(b, b.TempDir(), "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0").Operator
	var writes, lags []time.Duration
	for b.Loop() {
		word, start := fmt.Sprint("word", len(lags)), time.Now()
		operator.OK("POST /communities/demo/topics", object{"category": "general", "title": word, "content": "text"})
		written := time.Now()
		for operator.OK("GET /communities/demo/search?query="+word, nil).Get("total").Int() == 0 {
			require.Less(b, time.Since(written), time.Minute)
		}
		writes, lags = append(writes, written.Sub(start)), append(lags, time.Since(written))
	}
	b.ReportMetric(harness.Percentile(lags, 50), "p50-ms")
	b.ReportMetric(harness.Percentile(lags, 100), "max-ms")
	b.ReportMetric(harness.Percentile(lags, 50)/harness.Percentile(writes, 50), "p50/write")
}
