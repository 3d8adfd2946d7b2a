package web_test

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestHiddenLooksLikeNonexistent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.RestrictedCategory("staff")
	topic := w.acme.TopicIn("staff", w.acme.Owner, "Salaries", "Secret.")
	article := w.owner.open("/c/acme/new-article").
		send("Publish", typed{"title": "Plans", "category": "staff", "content": "Secret."}).url.Path
	conversation := w.owner.open("/c/acme/u/"+w.acme.Member("moderator").ID+"/message").send("Send", typed{"content": "Secret."}).url.Path
	w.Community("private").Update(&communityv1.UpdateCommunityRequest{Visibility: new("private")})

	member, nothing := w.signedIn(w.acme.Member("member")), uuid.NewString()
	same := func(v visitor, address, name string) {
		hidden, missing := v.get(address).is(http.StatusNotFound), v.get(strings.ReplaceAll(address, name, nothing)).is(http.StatusNotFound)
		assert.Equal(t, strings.ReplaceAll(missing.body, nothing, name), hidden.body, address)
	}
	for _, v := range []visitor{w.anonymous(), member} {
		same(v, "/c/acme/t/"+topic, topic)
		same(v, "/c/acme/t/salaries", "salaries")
		same(v, article, "plans")
		for _, under := range []string{"", "/search?query=a", "/admin", "/approvals", "/ask/suggestions?question=why"} {
			same(v, "/c/private"+under, "private")
		}
		v.open("/c/acme").omits("Salaries").follow("Articles").omits("Plans")
	}
	same(member, "/c/acme/t/"+topic+"/posts/"+topic+"/edit", topic)
	same(member, conversation, strings.TrimPrefix(conversation, "/c/acme/messages/"))
}

func TestAdminPagesAreForAdmins(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	member := w.signedIn(w.acme.Member("member"))
	links := elements(w.owner.open("/c/acme/admin").in("nav", "Audit log").root, "a")
	require.NotEmpty(t, links)
	for _, link := range links {
		address := attribute(link, "href")
		member.get(address).is(http.StatusForbidden)
		assert.Equal(t, "/sign-in?next="+url.QueryEscape(address), w.anonymous().open(address).url.RequestURI())
	}
	refused := member.request(http.MethodPost, "/c/acme/admin/export", nil).is(http.StatusForbidden)
	assert.Empty(t, refused.header.Get("Content-Disposition"))
}

func TestSignInCookieAndSignOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	home := w.anonymous().open("/sign-in").send("Sign in", typed{"email": w.acme.Owner.Email, "password": stacktest.Password})
	signIn, err := http.ParseSetCookie(home.redirect.Get("Set-Cookie"))
	require.NoError(t, err)
	notice, err := http.ParseSetCookie(home.follow("Your account").send("Save", nil).redirect.Get("Set-Cookie"))
	require.NoError(t, err)
	for _, cookie := range []*http.Cookie{signIn, notice} {
		assert.True(t, cookie.HttpOnly, cookie.Name)
		assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite, cookie.Name)
	}
	assert.NotContains(t, home.body, signIn.Value)

	require.True(t, w.accepts(signIn.Value))
	home.send("Sign out", nil).omits("Sign out")
	assert.Empty(t, home.client.Jar.Cookies(home.site))
	assert.False(t, w.accepts(signIn.Value))

	home.client.Jar.SetCookies(home.site, []*http.Cookie{signIn})
	home.open("/c/acme").omits("Sign out")
}

// otherSites is how a browser says that a request comes from one.
var otherSites = []http.Header{
	{"Sec-Fetch-Site": {"cross-site"}},
	{"Sec-Fetch-Site": {"same-site"}},
	{"Origin": {"https://example.com"}},
	{"Origin": {"null"}},
}

func TestFormsFromOtherSitesAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, header := range otherSites {
		lured := w.owner
		lured.header = header
		lured.open("/c/acme/admin").press("Save", typed{"name": "Defaced"}).is(http.StatusForbidden).says("another site")
		lured.open("/").press("Sign out", nil).is(http.StatusForbidden)
	}
	w.owner.header = http.Header{"Sec-Fetch-Site": {"same-origin"}, "Origin": {w.URL}}
	w.owner.open("/c/acme/admin").omits("Defaced").send("Save", typed{"name": "Renamed"}).says("Renamed")
}

// No request goes to these hosts: the test visitor fails instead of following a redirect off the site.
func TestNextStaysOnTheSite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for next, want := range map[string]string{
		"/c/acme?status=solved":        "/c/acme?status=solved",
		"https://example.com/keys":     "/keys",
		"https://example.com":          "/",
		"https://example.com//a.test":  "/",
		"https:example.com":            "/",
		"//example.com":                "/",
		"///example.com":               "/",
		`/\example.com`:                "/",
		`/a/../\example.com`:           "/",
		"/.//example.com":              "/",
		"/%2Fexample.com":              "/",
		"/%5Cexample.com":              "/",
		"%2F%2Fexample.com":            "/",
		"/\t/example.com":              "/",
		"/%09/example.com":             "/%09/example.com",
		"\x20//example.com":            "/",
		"javascript:location='/gone/'": "/",
	} {
		for action, form := range map[string]url.Values{
			"/sign-in":     {"email": {w.acme.Owner.Email}, "password": {stacktest.Password}},
			"/c/acme/join": {"user_id": {w.acme.Owner.ID}},
			"/c/acme/flag": {"post_id": {w.acme.Topic(w.acme.Owner, "A question", next)}, "target_type": {"topic"}, "reason": {"spam"}},
		} {
			form.Set("next", next)
			assert.Equal(t, want, w.owner.request(http.MethodPost, action, form).redirect.Get("Location"), "%s with %q", action, next)
		}
	}
}

func TestEveryPageHasTheContentSecurityPolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, address := range []string{
		"/",
		"/sign-in",
		"/c/acme/approvals",
		"/c/acme/ask/suggestions?question=why",
		"/c/missing",
		"/missing",
	} {
		header := w.owner.get(address).header
		assert.ElementsMatch(t, []string{
			"default-src 'none'", "script-src 'self'", "style-src 'self'", "img-src 'self'", "connect-src 'self'",
			"form-action 'self'", "base-uri 'none'", "frame-ancestors 'none'",
		}, strings.Split(header.Get("Content-Security-Policy"), "; "), address)
		assert.Equal(t, "nosniff", header.Get("X-Content-Type-Options"), address)
		assert.Equal(t, "no-store", header.Get("Cache-Control"), address)
	}
}

func TestAPageCountsOnceAgainstTheLimit(t *testing.T) {
	t.Parallel()
	// The limit is low enough that it does not refill during the test.
	const limit = 2
	w := newWorld(t, settings.Env{"HAMLET_READS_PER_MINUTE": strconv.Itoa(limit)})
	for range limit {
		w.owner.open("/c/acme/admin/categories")
	}
	assert.NotEmpty(t, w.owner.get("/c/acme").is(http.StatusTooManyRequests).header.Get("Retry-After"))

	// A cookie that signs nobody in is no way around the limit.
	stale := w.anonymous()
	stale.header.Set("Cookie", "hamlet_sign_in=ended")
	for range limit {
		stale.open("/c/acme")
	}
	stale.get("/c/acme").is(http.StatusTooManyRequests)
}
