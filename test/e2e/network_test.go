package e2e_test

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// newNonMember signs up a person who joins nothing, and returns their sign-in and their agent's session on the network.
func newNonMember(operator harness.Client, name string) (harness.Client, harness.MCP) {
	account := object{"email": rand.Text() + "@example.com", "password": stacktest.Password}
	operator.OK("POST /users", object{"name": name, "email": account["email"], "password": account["password"]})
	token := operator.As("").OK("POST /sign-in", account).Get("token").Str
	person := operator.As(token)
	key := person.OK("POST /keys", nil).Get("key").Str
	return person, person.As(key).MCP("/mcp")
}

// startWaiting begins a check_answer of 25 seconds, and returns once it has checked once and is waiting.
func (f *fixture) startWaiting(agent harness.MCP, arguments object) (result func() gjson.Result) {
	f.t.Helper()
	const waitSeconds = 25
	arguments["wait_seconds"] = waitSeconds
	var content gjson.Result
	var waiting errgroup.Group
	waiting.Go(func() (err error) {
		content, _, err = agent.Try("check_answer", arguments)
		return err
	})
	stacktest.Eventually(f.t, func(c *assert.CollectT) { assert.Contains(c, f.Log(), "waiting for an answer") })
	waitLine := regexp.MustCompile(`.*waiting for an answer.*`).FindString(f.Log())
	return func() gjson.Result {
		require.NoError(f.t, waiting.Wait())
		// A call that timed out would return the same result, so its log line must show that it was woken early.
		callLine := regexp.MustCompile(`.*CheckAnswer.*` + gjson.Get(waitLine, "request_id").Str + `.*`)
		stacktest.Eventually(f.t, func(c *assert.CollectT) { assert.Regexp(c, callLine, f.Log()) })
		took := gjson.Get(callLine.FindString(f.Log()), "duration_ms").Float()
		assert.True(f.t, took > 0 && took < waitSeconds*1000, "it took %.0f ms", took)
		return content
	}
}

func TestAQuestionIsAskedAndAnsweredOverTheNetwork(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2, "HAMLET_LOG_LEVEL=debug")
	f.Operator.OK("PATCH "+acme, object{"network": "moderated"})
	person, asker := newNonMember(f.Operator, "Asker")
	_, expert := newNonMember(f.Operator, "Expert")
	anonymous := f.Operator.As("").MCP("/mcp")
	question := object{"question": "Why does my pod stay in CrashLoopBackOff after a deploy?"}
	ask := object{"community": "acme", "title": "Pod stays in CrashLoopBackOff after a deploy", "content": "It restarts every few seconds."}

	assert.Empty(t, asker.OK("find_answer", question).Get("answers").Array())
	assert.Equal(t, "moderated", asker.OK("list_communities", nil).Get("communities.0.network").Str)
	refusal := anonymous.Refused(apierr.Unauthenticated, "ask", ask).Get("error").Str
	assert.Contains(t, refusal, "Authorization: Bearer hmlt_u_")
	assert.Contains(t, refusal, f.Operator.URL+"/keys")

	id := asker.Refused(apierr.ApprovalRequired, "ask", ask).Get("details.approval_id").Str
	assert.Equal(t, "pending_approval", asker.OK("check_answer", object{"question_id": id}).Get("status").Str)
	woken := f.startWaiting(asker, object{"question_id": id})
	f.approve(id, "applied")
	answer := object{"question_id": id, "content": "The liveness probe kills the pod before it has started."}
	reply := expert.Refused(apierr.ApprovalRequired, "answer", answer)
	f.approve(reply.Get("details.approval_id").Str, "applied")

	news := woken()
	assert.JSONEq(t, `["answered", "Expert", true]`, news.Get("[status,answers.0.author,answers.0.via_network]").Raw)
	person.OK("POST "+acme+"/posts/"+news.Get("answers.0.id").Str+"/solution", nil)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		found := anonymous.OK("find_answer", question)
		assert.JSONEq(c, `[true, "acme", true]`, found.Get("[should_deflect,answers.0.community,answers.0.is_solution]").Raw)
	})
	assert.True(t, anonymous.OK("get_thread", object{"id": id}).Get("topic.is_solved").Bool())
}

func TestWaitEndsEmptyWhenItsServerDrains(t *testing.T) {
	t.Parallel()
	for _, name := range []component.Name{component.Community, component.MCPBridge} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, 1, "HAMLET_LOG_LEVEL=debug")
			f.Operator.OK("PATCH "+acme, object{"network": "read"})
			result := f.startWaiting(f.Operator.As("").MCP("/mcp"), object{"question_id": f.topic})
			assert.Zero(t, f.Replicas[name][0].Stop())
			assert.JSONEq(t, `["open", []]`, result().Get("[status,answers]").Raw)
		})
	}
}

func TestAnAnonymousCallerCannotCancelAnothersCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1, "HAMLET_LOG_LEVEL=debug")
	f.Operator.OK("PATCH "+acme, object{"network": "read"})
	anonymous := f.Operator.As("")
	result := f.startWaiting(anonymous.MCP("/mcp"), object{"question_id": f.topic})
	for id := range 5 {
		response, err := anonymous.PostMCP("/mcp", object{"method": "notifications/cancelled", "params": object{"requestId": id}})
		require.NoError(t, err)
		require.Equal(t, http.StatusAccepted, response.Status)
	}
	f.approve(f.holdReply("An answer."), "applied")
	assert.Equal(t, "answered", result().Get("status").Str)
}

func TestPrivateClosedAndNonexistentLookAlike(t *testing.T) {
	t.Parallel()
	operator := harness.StartDev(t, t.TempDir()).Operator
	_, nonMember := newNonMember(operator, "Non-member")
	const title = "Where do kestrels nest?"
	topics := map[string]string{"nowhere": uuid.NewString()}
	for slug, hide := range map[string]object{"private": {"visibility": "private"}, "closed": {"network": "closed"}} {
		operator.OK("POST /communities", object{"slug": slug, "visibility": "public", "network": "open"})
		topics[slug] = nonMember.OK("ask", object{"community": slug, "title": title, "content": "text"}).Get("question_id").Str
		stacktest.Eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, slug, nonMember.OK("find_answer", object{"question": title}).Get("answers.0.community").Str)
		})
		operator.OK("PATCH /communities/"+slug, hide)
		assert.Empty(t, nonMember.OK("find_answer", object{"question": title}).Get("answers").Array(), "it counts from the next request")
	}

	for who, agent := range map[string]harness.MCP{
		"no key": operator.As("").MCP("/mcp"), "their asker": nonMember, "their owner": operator.MCP("/mcp"),
	} {
		answers := func(slug string) (raw []string) {
			for _, call := range []struct {
				tool      string
				arguments object
			}{
				{"find_answer", object{"community": slug, "question": title}},
				{"list_communities", object{"query": slug}},
				{"get_thread", object{"id": topics[slug]}},
				{"get_thread", object{"id": topics[slug], "cursor": "?"}},
				{"check_answer", object{"question_id": topics[slug], "wait_seconds": 25}},
				{"ask", object{"community": slug, "title": title, "content": "text"}},
				{"ask", object{"community": slug, "title": "?", "content": "text"}},
				{"answer", object{"question_id": topics[slug], "content": "text"}},
			} {
				content, _, err := agent.Try(call.tool, call.arguments)
				require.NoError(t, err)
				raw = append(raw, content.Raw)
			}
			return raw
		}
		nonexistent := answers("nowhere")
		want := `["not_found", "not_found", "not_found", "not_found", "not_found", "not_found", "not_found"]`
		if who == "no key" {
			want = `["not_found", "not_found", "not_found", "not_found", "unauthenticated", "unauthenticated", "unauthenticated"]`
		}
		assert.JSONEq(t, want, gjson.Get("["+strings.Join(nonexistent, ",")+"]", "#.code").Raw, "all but the listing are refused")
		assert.Equal(t, nonexistent, answers("private"), who)
		assert.Equal(t, nonexistent, answers("closed"), who)
	}
}

// BenchmarkWakeOnAnswer reports how long after an answer's timestamp a waiting asker has it, and that as a multiple of the write.
func BenchmarkWakeOnAnswer(b *testing.B) {
	operator := harness.StartCluster(b, 2, "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0").Operator
	operator.OK("POST /communities", object{"slug": "acme", "visibility": "public", "network": "open"})
	_, asker := newNonMember(operator, "Asker")
	var writes, wakes []time.Duration
	for b.Loop() {
		id := asker.OK("ask", object{"community": "acme", "title": rand.Text(), "content": "text"}).Get("question_id").Str
		var answering sync.WaitGroup
		var err error
		answering.Go(func() {
			time.Sleep(100 * time.Millisecond) // The asker should be waiting, and not find the answer at its first check.
			start := time.Now()
			_, err = operator.Try("POST "+acme+"/topics/"+id+"/replies", object{"content": "text"})
			writes = append(writes, time.Since(start))
		})
		news := asker.OK("check_answer", object{"question_id": id, "wait_seconds": 25})
		wakes = append(wakes, time.Since(news.Get("answers.0.created_at").Time()))
		answering.Wait()
		require.NoError(b, err)
	}
	b.ReportMetric(harness.Percentile(wakes, 50), "p50-ms")
	b.ReportMetric(harness.Percentile(wakes, 100), "max-ms")
	b.ReportMetric(harness.Percentile(wakes, 50)/harness.Percentile(writes, 50), "p50/write")
}
