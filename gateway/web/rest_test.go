package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRESTTakesTheSignInCookie(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.anonymous().get("/api/v1/me").is(http.StatusUnauthorized)
	me := w.owner.open("/api/v1/me").says(w.acme.Owner.Email)
	assert.Equal(t, "no-store", me.header.Get("Cache-Control"))

	withKey := w.owner
	withKey.header = http.Header{"Authorization": {"Bearer hmlt_u_unknown"}}
	withKey.get("/api/v1/me").is(http.StatusUnauthorized)
}

func TestRESTIgnoresAnExpiredSignInCookie(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.owner.request(http.MethodPost, "/api/v1/sign-out", nil).is(http.StatusOK)
	w.owner.open("/api/v1/communities/acme").says(`"role":null`)
	assert.Empty(t, w.owner.client.Jar.Cookies(w.owner.site))
	w.owner.get("/api/v1/me").is(http.StatusUnauthorized)
}

func TestOtherSitesCannotWriteOverRESTWithTheCookie(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, header := range otherSites {
		lured := w.owner
		lured.header = header
		lured.request(http.MethodPost, "/api/v1/sign-out", nil).is(http.StatusForbidden).says(`"forbidden"`, "another site")
		lured.request(http.MethodDelete, "/api/v1/communities/acme", nil).is(http.StatusForbidden)
	}
	w.owner.open("/api/v1/communities/acme").says(`"role":"owner"`)
}
