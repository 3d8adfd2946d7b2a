package browser_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// flakyProxy sits between the browser and the site. It can drop form posts, and delay or drop their responses.
type flakyProxy struct {
	site                      *httputil.ReverseProxy
	slow, cut, dropsResponses atomic.Bool
	forms                     atomic.Int32
}

func (p *flakyProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		p.site.ServeHTTP(w, r)
		return
	}
	if p.cut.Load() {
		panic(http.ErrAbortHandler)
	}
	answer := httptest.NewRecorder()
	p.site.ServeHTTP(answer, r)
	p.forms.Add(1)
	if p.dropsResponses.Load() {
		panic(http.ErrAbortHandler)
	}
	if p.slow.Load() {
		time.Sleep(600 * time.Millisecond)
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

func TestFormsLoseNothingAndActOnce(t *testing.T) {
	t.Parallel()
	site := startSite(t)
	address, err := url.Parse(site.URL)
	require.NoError(t, err)
	network := &flakyProxy{site: httputil.NewSingleHostReverseProxy(address)}
	front := httptest.NewServer(network)
	t.Cleanup(front.Close)
	site.URL = front.URL
	b := signedIn(t, site)
	for name, walk := range map[string]func(tab, *flakyProxy){
		"a double click makes one key":              doubleClick,
		"a reply survives clicks within its thread": clickAroundAThread,
		"a question survives a network cut":         askDuringNetworkCut,
		"an edit survives leaving, and a conflict":  leaveAnEdit,
		"an approver's edit is what is published":   approveAnEdit,
		"pages fit a phone's screen":                fitAPhone,
	} {
		t.Run(name, func(t *testing.T) { walk(tab{t: t, ctx: b.ctx, site: b.site}, network) })
	}
}

func (b tab) typed() string {
	b.t.Helper()
	return evaluate[string](b, `document.querySelector("textarea").value`)
}

func (b tab) newTopic(title string) (id, path string) {
	topic := b.site.Operator.OK("POST "+demo+"/topics", object{"category": "general", "title": title, "content": "Its details."})
	return topic.Get("topic_id").Str, "/c/demo/t/" + topic.Get("slug").Str
}

func doubleClick(b tab, network *flakyProxy) {
	b.open("/keys")
	b.fill("Name", "Laptop")
	network.slow.Store(true)
	defer network.slow.Store(false)
	before := network.forms.Load()
	b.do(chromedp.Evaluate[chromedp.Void](`{
		const button = document.querySelector("main .primary");
		button.click();
		setTimeout(() => button.click(), 200);
	}`))
	b.await(`document.querySelector(".copyable")`)
	require.EqualValues(b.t, 2, network.forms.Load()-before)

	key := b.text(".copyable code")
	b.site.Operator.As(key).MCP("/mcp").OK("list_communities", nil)
	require.Equal(b.t, http.StatusOK, b.load(chromedp.Reload()))
	assert.Equal(b.t, key, b.text(".copyable code"))
	assert.Equal(b.t, 1, strings.Count(b.text("table"), "Laptop"))
}

func clickAroundAThread(b tab, _ *flakyProxy) {
	id, path := b.newTopic("Clicked around")
	b.site.Operator.OK("POST "+demo+"/topics/"+id+"/replies", object{"content": "An answer."})
	b.open(path)
	b.fill("Your reply", "Still failing.")
	b.follow("Reply")
	assert.Equal(b.t, "Still failing.", b.typed())
	b.follow("Mark as solution")
	assert.Equal(b.t, "Still failing.", b.typed())
	b.follow("Post reply")
	assert.Empty(b.t, b.typed())
	b.fill("Your reply", "Still failing.")
	b.follow("Post reply")
	assert.Contains(b.t, b.text("main .meta"), "3 replies")
}

func askDuringNetworkCut(b tab, network *flakyProxy) {
	b.open("/c/demo")
	b.follow("Ask a question")
	b.fill("Title", "Asked through a cut")
	b.fill("Details", "An hour of work.")
	// The driver loses track of a page that comes back from the browser's cache.
	post := func() { b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector("main .primary").click()`)) }
	for _, fault := range []*atomic.Bool{&network.cut, &network.dropsResponses} {
		fault.Store(true)
		post()
		b.await(`location.protocol === "chrome-error:"`)
		fault.Store(false)
		b.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
		b.await(`document.querySelector("textarea")?.value === "An hour of work." && document.querySelector("[data-unsaved]")`)
	}
	post()
	b.await(`document.body.innerText.includes("Your question is posted.")`)
	b.open("/c/demo")
	assert.Equal(b.t, 1, strings.Count(b.text("main"), "Asked through a cut"))
}

func leaveAnEdit(b tab, _ *flakyProxy) {
	id, path := b.newTopic("Edited twice")
	b.open(path)
	b.follow("Edit")
	b.fill("Content", "Mine. ")
	b.follow("Topics")
	b.site.Operator.OK("PATCH "+demo+"/posts/"+id, object{"content": "Theirs."})
	b.open(path)
	b.follow("Edit")
	assert.Contains(b.t, b.typed(), "Mine.")
	require.Equal(b.t, http.StatusConflict, b.click("Save"))
	assert.Contains(b.t, b.typed(), "Mine.")
	assert.Contains(b.t, b.text(".diff del"), "Theirs.")
	b.follow("Cancel")
	b.follow("Edit")
	assert.Equal(b.t, "Theirs.", b.typed())
}

func approveAnEdit(b tab, _ *flakyProxy) {
	_, agent := b.site.Operator.NewAgent("demo", "careless")
	hold := func(title string) string {
		topic := object{"category": "general", "title": title, "content": "hunter2"}
		return agent.Do("POST "+demo+"/topics", topic).Get("error.details.approval_id").Str
	}
	first, second := hold("First"), hold("Second")
	edit := func(id string) {
		b.open("/c/demo/approvals/" + id)
		selectAll := chromedp.Evaluate[chromedp.Void](`document.querySelector("textarea").select()`)
		b.do(chromedp.KeyEvent("x"), chromedp.KeyEvent("e"), selectAll, chromedp.KeyEvent("[removed]"))
	}
	published := func(id string) string { return b.site.Operator.OK("GET "+demo+"/posts/"+id, nil).Get("content").Str }

	edit(first)
	b.do(chromedp.KeyEvent(kb.Escape))
	assert.False(b.t, evaluate[bool](b, `[...document.querySelectorAll(".draft, .several")].some((e) => e.checkVisibility())`))
	b.follow("Preview")
	require.Equal(b.t, http.StatusOK, b.load(chromedp.KeyEvent("a")))
	assert.Equal(b.t, "[removed]", published(first))

	edit(second)
	b.open("/c/demo/approvals/" + first)
	b.do(chromedp.KeyEvent("X"))
	assert.False(b.t, evaluate[bool](b, `document.querySelector("[value='`+second+`']").checked`), "approving several would skip the edit")
	b.open("/c/demo/approvals/" + second)
	require.Equal(b.t, http.StatusOK, b.load(chromedp.Click(`.decision [data-key=a]`)))
	assert.Equal(b.t, "[removed]", published(second))
}

func fitAPhone(b tab, _ *flakyProxy) {
	inViewport := func(selector string) {
		b.t.Helper()
		box := `[...document.querySelectorAll("` + selector + `")].at(-1).getBoundingClientRect()`
		b.await(`((box) => box.top < innerHeight && box.bottom > 0)(` + box + `)`)
	}
	b.do(chromedp.EmulateViewport(390, 600))
	defer b.do(chromedp.EmulateReset())

	b.open("/c/demo/ask")
	b.fill("Details", strings.Repeat("a\n", 30))
	b.follow("Preview")
	inViewport(".preview")
	b.do(chromedp.Evaluate[chromedp.Void]("sessionStorage.clear()"))

	_, thread := b.newTopic("On a phone")
	for _, path := range []string{
		"/", "/c/demo", thread, "/c/demo/admin", "/c/demo/admin/members", "/c/demo/admin/audit", "/c/demo/approvals", "/operator",
	} {
		b.open(path)
		assert.Empty(b.t, evaluate[[]string](b, `[...document.querySelectorAll("a, button, summary, select, input:not([type=checkbox])")]
			.filter((e) => e.checkVisibility() && !e.matches(".skip, .prose a, .hint a") && e.getBoundingClientRect().height < 44)
			.map((e) => e.outerHTML)`), path)
		assert.True(b.t, evaluate[bool](b, "document.documentElement.scrollWidth <= innerWidth"), path)
	}
}
