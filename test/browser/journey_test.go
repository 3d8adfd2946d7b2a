package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/test/harness"
)

// One site and one browser serve all three, since starting them is most of the time.
func TestJourneys(t *testing.T) {
	t.Parallel()
	b := signedIn(t, startSite(t))
	for _, journey := range []struct {
		name string
		walk func(*testing.T, tab)
	}{
		{"an agent's answer is approved, accepted and found", answerThroughAnAgent},
		{"likely answers appear while a title is typed", typeATitle},
		{"a link arrives at a post on a later page", followALinkIntoALongThread},
	} {
		t.Run(journey.name, func(t *testing.T) { journey.walk(t, tab{t: t, ctx: b.ctx, site: b.site}) })
	}
}

func answerThroughAnAgent(t *testing.T, b tab) {
	const question, answer = "Why does the nightly build stall?", "Clear the kestrel cache."
	b.open("/")
	b.follow("Demo")
	b.follow("Ask a question")
	b.fill("Title", question)
	b.fill("Details", "It stops at the linker.")
	b.follow("Post question")

	b.follow("Admin")
	b.follow("Agents")
	b.fill("Name", "build-bot")
	b.follow("Create agent")
	server := gjson.Get(b.text(".copyable code"), "mcpServers.hamlet-demo")
	key, isBearer := strings.CutPrefix(server.Get("headers.Authorization").Str, "Bearer ")
	require.True(t, isBearer, server.Raw)
	agent := harness.NewClient(t, server.Get("url").Str, key).MCP("")

	awaitIndex(t, b.site, "linker", 1)
	topic := agent.OK("search_community", object{"query": "linker"}).Get("results.0")
	agent.Refused(apierr.ApprovalRequired, "create_reply", object{"topic_id": topic.Get("source_id").Str, "content": answer})
	b.open(topic.Get("url").Str)
	assert.NotContains(t, b.text("main"), answer)
	assert.Equal(t, "1", b.text(".tabs .count"))

	b.follow("Approvals")
	assert.Equal(t, answer, b.text(".draft"))
	require.Equal(t, http.StatusOK, b.load(chromedp.KeyEvent("a")))
	assert.Contains(t, b.text("main"), "Nothing is waiting")

	b.follow("Topics")
	b.follow(question)
	b.follow("Mark as solution")
	assert.Equal(t, answer, b.text(".solution .prose"))
	assert.Contains(t, b.text(".solution .byline"), "build-bot")
	assert.Equal(t, "agent", strings.ToLower(b.text(".solution .tag.agent")))
	assert.Contains(t, b.text(".solution header"), "approved by "+b.site.Operator.OK("GET /me", nil).Get("name").Str)

	awaitIndex(t, b.site, "kestrel&filters.solved_only=true", 1)
	b.do(chromedp.KeyEvent("/kestrel"))
	require.Equal(t, http.StatusOK, b.load(chromedp.KeyEvent(kb.Enter)))
	assert.Equal(t, "kestrel", b.text(".snippet mark"))
	assert.Equal(t, "solution", strings.ToLower(b.text(".rows .tag")))
	b.follow(question)
	assert.Contains(t, b.text(":target"), answer)
}

func typeATitle(t *testing.T, b tab) {
	awaitIndex(t, b.site, "rotate", 2)
	b.open("/c/demo/ask")
	require.Empty(t, b.text(".suggestions"))
	b.fill("Title", "rotate an agent key")
	b.await(`document.querySelector(".suggestions")?.innerText.includes("How do I rotate an agent key?")`)
	b.follow("How do I rotate an agent key?")
	assert.Contains(t, b.text(".solution"), "An agent can hold several keys")
}

func followALinkIntoALongThread(t *testing.T, b tab) {
	operator := b.site.Operator
	topic := operator.OK("POST "+demo+"/topics", object{"category": "general", "title": "A long thread", "content": "Logs follow."})
	replies := "POST " + demo + "/topics/" + topic.Get("topic_id").Str + "/replies"
	for i := range 18 {
		operator.OK(replies, object{"content": fmt.Sprint(i, strings.Repeat(" logged", 29_000/7))})
	}
	last := operator.OK(replies, object{"content": "The last word."})

	b.open(topic.Get("url").Str)
	require.False(t, evaluate[bool](b, `document.body.textContent.includes("The last word.")`), "the thread must have a second page")
	b.open("/")
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("void location.assign(%q)", last.Get("url").Str)))
	b.await(`document.querySelector(":target")?.innerText.includes("The last word.")`)
	b.await(`document.querySelector(":target").getBoundingClientRect().top < innerHeight`)
}
