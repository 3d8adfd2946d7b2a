package community_test

import (
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// browser keeps cookies, follows redirects, and holds the page that it ended on.
type browser struct {
	t      *testing.T
	h      *stacktest.Hamlet
	client *http.Client
	// header goes with every request.
	header http.Header

	url  *url.URL
	page string
}

func browse(t *testing.T, h *stacktest.Hamlet, path string) *browser {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return (&browser{t: t, h: h, client: &http.Client{Jar: jar}}).open(path)
}

func (b *browser) open(path string) *browser { return b.send(http.MethodGet, path, nil) }

func (b *browser) send(method, path string, form url.Values) *browser {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.h.URL+path, strings.NewReader(form.Encode()))
	require.NoError(b.t, err)
	maps.Copy(request.Header, b.header)
	response, err := b.client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	b.url, b.page = response.Request.URL, string(page)
	return b
}

func (b *browser) click(text string) *browser {
	b.t.Helper()
	link := regexp.MustCompile(`href="([^"]+)">` + text + `<`).FindStringSubmatch(b.page)
	require.NotNil(b.t, link, "no link %q in %s", text, b.page)
	return b.open(html.UnescapeString(link[1]))
}

func (b *browser) continueAs(p *provider, person claims) *browser {
	b.t.Helper()
	p.person.Store(&person)
	return b.click("Continue with single sign-on")
}

// me is nil unless the browser is signed in.
func (b *browser) me() *communityv1.User {
	b.t.Helper()
	for _, cookie := range b.client.Jar.Cookies(b.url) {
		if cookie.Name == "hamlet_sign_in" {
			me, err := b.h.Accounts.GetMe(b.h.As(cookie.Value), &communityv1.GetMeRequest{})
			require.NoError(b.t, err)
			return me
		}
	}
	return nil
}
