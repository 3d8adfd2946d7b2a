package browser_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// markup breaks out of an attribute, a title or a textarea, and then makes elements that would set `ran`.
const markup = `"'></title></textarea><img data-made src=x onerror=ran=1><script data-made>ran=1</script>`

// inspection is what the test reads off a page.
const inspection = `({
	ran: "ran" in window,
	made: [...document.querySelectorAll("[data-made], [onerror], main :is(img, script, iframe, style), [href^='javascript:' i]")]
		.map((e) => e.outerHTML),
	text: [document.body.textContent, ...[...document.querySelectorAll("input, textarea")].map((e) => e.value)].join("\n"),
	links: [...document.links].map((a) => a.href),
})`

type inspected struct {
	Ran   bool     `json:"ran"`
	Made  []string `json:"made"`
	Text  string   `json:"text"`
	Links []string `json:"links"`
}

// inspector hands out markup, labelled by its field, and ticks it off when a page shows it as text.
type inspector struct {
	tab
	unseen map[string]bool
	// elsewhere is another origin, which content links to.
	elsewhere string
}

func (in inspector) line(field string) string {
	in.unseen[field] = true
	return field + markup
}

func (in inspector) prose(field string) string {
	return in.line(field) + "\n\n" + markup[3:] + "\n\n```html\n" + markup + "\n```\n\n[link](javascript:ran=1) <javascript:ran=1>\n\n" +
		"![image](" + in.elsewhere + "/markdown.png) <img src=" + in.elsewhere + "/raw.png>"
}

func (in inspector) inspect() inspected {
	in.t.Helper()
	found := evaluate[inspected](in.tab, inspection)
	where := evaluate[string](in.tab, "location.href")
	assert.False(in.t, found.Ran, "a script ran on %s", where)
	assert.Empty(in.t, found.Made, where)
	maps.DeleteFunc(in.unseen, func(field string, _ bool) bool { return strings.Contains(found.Text, field+markup) })
	return found
}

// crawl follows every link to a page of the site. Of those that differ only in what a filter is set to, it follows one.
func (in inspector) crawl(queue ...string) (pages int) {
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		require.NoError(in.t, err)
		query := address.Query()
		kind := address.Path + "?" + strings.Join(slices.Sorted(maps.Keys(query)), "&") + query.Get("status") + query.Get("target_type")
		if seen[kind] || !strings.HasPrefix(queue[0], in.site.URL+"/") || strings.Contains(address.Path, ".") {
			continue
		}
		seen[kind] = true
		address.Fragment = ""
		in.open(address.String())
		queue = append(queue, in.inspect().Links...)
	}
	return len(seen)
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	t.Parallel()
	var fetched atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	t.Cleanup(elsewhere.Close)
	site := startSite(t)
	in := inspector{tab: signedIn(t, site), unseen: map[string]bool{}, elsewhere: elsewhere.URL}
	// The Content Security Policy would hide a missing escape.
	_, err := chromedp.Call(in.ctx, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	require.NoError(t, err)
	in.open("/")
	in.do(chromedp.Evaluate[chromedp.Void]("void (document.body.innerHTML = `" + markup + "`)"))
	in.await(inspection + `.ran && ` + inspection + `.made.length`)

	invitation := in.fillCommunity()
	site.Operator.OK("DELETE "+demo, nil)
	pages := in.crawl(site.URL+"/", invitation, site.URL+"/c/acme/search?query=kestrel",
		site.URL+"/c/acme/search?type=post&query="+url.QueryEscape(in.line("query")),
		site.URL+"/sign-in?next="+url.QueryEscape(in.line("next")))
	t.Log("crawled", pages, "pages")

	in.open("/c/acme/ask")
	in.fill("Title", "kestrel")
	in.await(`document.querySelector(".suggestions")`)
	in.inspect()
	in.do(chromedp.SetValue(in.last("label", "Details", ".control"), in.prose("preview")))
	in.follow("Preview")
	in.inspect()

	in.open("/c/acme/admin/categories")
	for _, label := range []string{"Name", "Slug", "Description"} {
		in.do(chromedp.SetValue(in.last("label", label, ".control"), in.line("bad"+label)))
	}
	require.Equal(t, http.StatusBadRequest, in.click("Create category"))
	in.inspect()

	// The notice that follows a decision quotes a title.
	in.open("/c/acme/approvals")
	require.Equal(t, http.StatusOK, in.load(chromedp.KeyEvent("a")))
	assert.Contains(t, in.text("[role=status]"), markup)
	in.inspect()

	assert.Empty(t, in.unseen, "no page showed these fields")
	assert.Zero(t, fetched.Load())
}

// fillCommunity puts markup in every field of a new community, and returns an invitation's URL.
func (in inspector) fillCommunity() string {
	const acme = "/communities/acme"
	admin := in.site.Operator
	post := func(as harness.Client, path string, body object) harness.Response {
		return as.OK("POST "+acme+path, body)
	}
	admin.OK("PATCH /me", object{"name": in.line("admin")})
	admin.OK("POST /keys", object{"name": in.line("ownKey"), "scopes": []string{"api"}})
	admin.OK("POST /communities", object{"slug": "acme", "visibility": "public", "name": in.line("community"), "description": in.line("about")})
	post(admin, "/groups", object{"slug": "staff", "name": in.line("group")})
	post(admin, "/categories", object{"slug": "help", "name": in.line("category"), "description": in.line("purpose")})

	join := func(role string) (string, harness.Client) {
		account := object{"email": role + "@example.com", "password": stacktest.Password}
		signUp := maps.Clone(account)
		signUp["name"] = in.line(role)
		signUp["invite_token"] = post(admin, "/invites", object{"role": "member"}).Get("token").Str
		id := admin.As("").OK("POST /users", signUp).Get("id").Str
		return id, admin.As(admin.As("").OK("POST /sign-in", account).Get("token").Str)
	}
	askerID, asker := join("asker")
	bannedID, _ := join("banned")
	admin.OK("PUT "+acme+"/groups/staff/members/"+askerID, nil)
	admin.OK("PUT "+acme+"/bans/"+bannedID, object{"reason": in.line("banReason")})
	agentID, agent := admin.NewAgent("acme", in.line("agent"))
	post(admin, "/agents/"+agentID+"/keys", object{"name": in.line("agentKey")})

	topic := post(asker, "/topics", object{
		"category": "help", "title": "kestrel " + in.line("title"), "content": "kestrel " + in.prose("question"),
	}).Get("topic_id").Str
	replies := "/topics/" + topic + "/replies"
	reply := post(asker, replies, object{"content": in.prose("reply")}).Get("post_id").Str
	post(admin, "/articles", object{"title": in.line("article"), "content": "# kestrel " + in.prose("body")})
	adminID := admin.OK("GET /me", nil).Get("id").Str
	post(asker, "/conversations", object{"participant_ids": []string{adminID}, "content": in.prose("message")})
	post(asker, "/flags", object{"post_id": reply, "reason": in.line("flag"), "details": in.line("details")})
	resolved := post(agent, "/flags", object{"post_id": topic, "target_type": "topic", "reason": "spam"}).Get("flag_id").Str
	post(admin, "/flags/"+resolved+"/resolve", object{"note": in.line("note")})

	hold := func(path string, body object) string {
		held := agent.Do("POST "+acme+path, body)
		require.NotEmpty(in.t, held.Get("error.details.approval_id").Str, held.Raw)
		return "/approvals/" + held.Get("error.details.approval_id").Str
	}
	post(admin, hold(replies, object{"content": in.prose("approved"), "parent_post_id": reply})+"/approve", nil)
	post(admin, hold(replies, object{"content": in.prose("rejected")})+"/reject", object{"reason": in.line("why")})
	hold("/topics", object{"category": "help", "title": "kestrel " + in.line("heldTitle"), "content": in.prose("heldTopic") + "\u200b"})
	hold(replies, object{"content": in.prose("heldReply"), "parent_post_id": reply})

	response := in.line("response")
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, response) }))
	in.t.Cleanup(receiver.Close)
	endpoint := object{"url": receiver.URL, "description": in.line("webhook"), "events": []string{"article.deleted"}}
	webhook := "/webhooks/" + post(admin, "/webhooks", endpoint).Get("id").Str
	post(admin, webhook+"/test", nil)
	stacktest.Eventually(in.t, func(c *assert.CollectT) {
		assert.Equal(c, "succeeded", admin.OK("GET "+acme+webhook+"/deliveries", nil).Get("deliveries.0.status").Str)
		assert.EqualValues(c, 4, admin.OK("GET "+acme+"/search?query=kestrel", nil).Get("total").Int())
	})
	return post(admin, "/invites", object{"role": "member"}).Get("url").Str
}
