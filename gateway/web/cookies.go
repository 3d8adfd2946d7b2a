package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

const signInCookie = "hamlet_sign_in"

func (s *site) secure() bool { return strings.HasPrefix(string(s.PublicURL), "https:") }

// cookieName adds the __Host- prefix over HTTPS, which stops a sibling subdomain from setting the cookie.
func (s *site) cookieName(name string) string {
	if s.secure() {
		return "__Host-" + name
	}
	return name
}

func (s *site) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value)
	return value
}

func (v *visit) setCookie(name, value string, maxAge time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.site.cookieName(name), Value: url.QueryEscape(value), Path: "/", MaxAge: int(maxAge.Seconds()),
		HttpOnly: true, Secure: v.site.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func (v *visit) clearCookie(name string) { v.setCookie(name, "", -time.Second) }
