package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestNoLinkStartsAnExport(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const route = "/api/v1/communities/acme/export"
	exports := func() int {
		return w.Count("SELECT count(*) FROM community.audit_entries WHERE action = 'community.exported'")
	}

	// A link in a post is same-origin, one in a mail has "none", and an old browser says nothing.
	for _, site := range [][]string{{"cross-site"}, {"same-site"}, {"same-origin"}, {"none"}, nil} {
		lured := w.owner
		lured.header = http.Header{"Sec-Fetch-Site": site}
		lured.get(route).is(http.StatusForbidden).says("settings page")
		lured.get("/c/acme/admin/export")
	}
	w.anonymous().open("/sign-in?next="+url.QueryEscape(route)).
		press("Sign in", typed{"email": w.acme.Owner.Email, "password": stacktest.Password}).is(http.StatusForbidden)
	for _, header := range otherSites {
		lured := w.owner
		lured.header = header
		lured.request(http.MethodPost, "/c/acme/admin/export", nil).is(http.StatusForbidden)
	}
	assert.Zero(t, exports())

	w.owner.open("/c/acme/admin").send("Download the export", nil)
	w.owner.header = http.Header{"Authorization": {"Bearer " + w.acme.Owner.Key}}
	w.owner.open(route)
	assert.Equal(t, 2, exports())

	settings := w.owner.open("/c/acme/admin")
	w.Exec("ALTER TABLE community.audit_entries RENAME details TO broken")
	refused := settings.press("Download the export", nil).is(http.StatusInternalServerError).
		says("Hamlet ran into a problem", "Download the export")
	assert.Empty(t, refused.header.Get("Content-Disposition"))
}
