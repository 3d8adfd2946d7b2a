package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

// tab is a browser of its own. Its test fails if a script throws, or if a request leaves for another origin.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site harness.Dev
}

// signedIn starts a browser, and signs the operator in.
func signedIn(t *testing.T, site harness.Dev) tab {
	t.Helper()
	b := newTab(t, site)
	b.open("/")
	b.follow("Sign in")
	b.fill("Email address", site.Email)
	b.fill("Password", site.Password)
	b.follow("Sign in")
	return b
}

// newTab starts a browser that may also go to the other origins.
func newTab(t *testing.T, site harness.Dev, otherOrigins ...string) tab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err, "`make chromium` installs it")

	// The browser outlives the test's context, so that it can be closed cleanly.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	// chromedp itself turns the sandbox off for root, and for nobody else.
	ctx, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(release)

	var problems stacktest.Log
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			// The browser draws its own controls, such as a date's, from data URLs.
			url := event.Request.URL
			isAt := func(origin string) bool { return strings.HasPrefix(url, origin+"/") }
			if !isAt(site.URL) && !slices.ContainsFunc(otherOrigins, isAt) && !strings.HasPrefix(url, "data:") {
				fmt.Fprintln(&problems, event.DocumentURL, "requested", url)
			}
		case *runtime.EventExceptionThrown:
			fmt.Fprintf(&problems, "a script threw: %+v\n", event.ExceptionDetails.Exception)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		assert.Empty(t, problems.String())
	})

	return tab{t: t, ctx: ctx, site: site}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// load runs a step that navigates, and returns the new page's status.
func (b tab) load(step chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, step)
	require.NoError(b.t, err)
	return int(response.Status)
}

// open takes a path, or a URL of the site.
func (b tab) open(address string) {
	b.t.Helper()
	require.Equal(b.t, http.StatusOK, b.load(chromedp.Navigate(b.site.URL+strings.TrimPrefix(address, b.site.URL))), address)
}

// last finds the last element that matches, since a page's content follows its header. It fails at once if there is none.
func (b tab) last(selector, text, property string) chromedp.JSPath {
	b.t.Helper()
	path := fmt.Sprintf(`[...document.querySelectorAll(%q)].findLast((e) => e.checkVisibility() && e.textContent.includes(%q))%s`,
		selector, text, property)
	require.True(b.t, evaluate[bool](b, "Boolean("+path+")"), "no %s says %q in:\n%s", selector, text, b.text("body"))
	return chromedp.JSPath(path)
}

// click clicks the link or the button that says this, and returns the new page's status.
func (b tab) click(text string) int {
	b.t.Helper()
	return b.load(chromedp.Click(b.last("a, button", text, "")))
}

func (b tab) follow(text string) {
	b.t.Helper()
	require.Equal(b.t, http.StatusOK, b.click(text), b.text("main"))
}

// fill types into the control that has this label.
func (b tab) fill(label, text string) {
	b.t.Helper()
	b.do(chromedp.Focus(b.last("label", label, "?.control")), chromedp.KeyEvent(text))
}

// text is what a reader sees in the first element that matches.
func (b tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector))
}

// await waits for an expression to be true, on whichever page the tab has by then.
func (b tab) await(expression string) {
	b.t.Helper()
	stacktest.Eventually(b.t, func(c *assert.CollectT) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		require.NoError(c, err)
		assert.True(c, holds, expression)
	})
}

func evaluate[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

// awaitIndex returns once a search has this many results.
func awaitIndex(t *testing.T, site harness.Dev, word string, results int) {
	t.Helper()
	stacktest.Eventually(t, func(c *assert.CollectT) {
		found, err := site.Operator.Try("GET "+demo+"/search?query="+word, nil)
		require.NoError(c, err)
		assert.EqualValues(c, results, found.Get("total").Int())
	})
}
