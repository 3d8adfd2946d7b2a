package browser_test

import (
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestPagesWhileSomethingIsDownOrHanging(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, 1, "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0")
	operator := cluster.Operator
	operator.OK("POST /communities", object{"slug": "demo", "visibility": "public"})
	_, agent := operator.NewAgent("demo", "helper")
	b := newTab(t, harness.Dev{File: dev.File{URL: operator.URL}, Operator: operator})
	b.open("/")
	b.do(chromedp.Evaluate[chromedp.Void](`void (document.cookie = "hamlet_sign_in=` + operator.Key + `; path=/")`))

	down := func(name component.Name) func() func() {
		return func() func() {
			replica := cluster.Replicas[name][0]
			replica.Kill()
			return replica.Start
		}
	}
	hanging := func(name component.Name) func() func() {
		return func() func() { return cluster.Replicas[name][0].Freeze() }
	}
	natsDown := func() func() {
		cluster.NATS.Stop()
		return func() { require.NoError(t, cluster.NATS.Resume()) }
	}
	natsHanging := func() func() {
		resume := natsDown()
		address, err := url.Parse(cluster.NATS.URL)
		require.NoError(t, err)
		silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address.Host)
		require.NoError(t, err)
		return func() {
			silent.Close()
			resume()
		}
	}

	for _, c := range []struct {
		name  string
		begin func() (end func())
		check func(b tab, approval string)
	}{
		{"search is down", down(component.Search), withoutSearch},
		{"search hangs", hanging(component.Search), withoutSearch},
		{"approvals is down", down(component.Approvals), withoutApprovals},
		{"approvals hangs", hanging(component.Approvals), withoutApprovals},
		{"NATS is down", natsDown, withoutNATS},
		{"NATS hangs", natsHanging, withoutNATS},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := tab{t: t, ctx: b.ctx, site: b.site}
			var id string
			stacktest.Poll(t, func(collect *assert.CollectT) {
				held := agent.Do("POST "+demo+"/topics", object{"category": "general", "title": "Held while " + c.name, "content": "Text."})
				id = held.Get("error.details.approval_id").Str
				assert.NotEmpty(collect, id)
				assert.Equal(collect, http.StatusOK, operator.Do("GET "+demo+"/approvals", nil).Status)
			})
			end := sync.OnceFunc(c.begin())
			defer end()

			b.open("/c/demo/ask")
			b.fill("Title", "Asked while "+c.name)
			b.fill("Details", "Text.")
			b.follow("Preview")
			b.follow("Post question")
			assert.Contains(t, b.text("main"), "Your question is posted.")
			c.check(b, "/c/demo/approvals/"+id)

			end()
			stacktest.Poll(t, func(collect *assert.CollectT) {
				assert.Contains(collect, []string{"pending", "applied"}, operator.Do("GET "+demo+"/approvals/"+id, nil).Get("status").Str)
			})
		})
	}
}

func withoutSearch(b tab, approval string) {
	require.Equal(b.t, http.StatusInternalServerError, b.load(chromedp.Navigate(b.site.URL+"/c/demo/search?query=kestrel")))
	assert.Contains(b.t, b.text("[role=alert]"), "Try again")
	assert.Equal(b.t, "kestrel", evaluate[string](b, `document.querySelector("main [name=query]").value`))
	b.open(approval)
	require.Equal(b.t, http.StatusOK, b.load(chromedp.KeyEvent("a")))
	assert.Contains(b.t, b.text("[role=status]"), "Published")
}

func withoutApprovals(b tab, approval string) {
	require.Equal(b.t, http.StatusInternalServerError, b.load(chromedp.Navigate(b.site.URL+approval)))
	assert.Contains(b.t, b.text("[role=alert]"), "Try again")
	assert.NotContains(b.t, b.text("main"), "Nothing is waiting")
}

func withoutNATS(b tab, approval string) {
	b.open(approval)
	require.Equal(b.t, http.StatusOK, b.load(chromedp.KeyEvent("a")))
	assert.Contains(b.t, b.text("[role=status]"), "not published yet")
}
