package web

import (
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// restWithCookie uses the sign-in cookie as the credential of a REST request that has none. As on the pages, an expired cookie counts
// as absent; otherwise it would block signing in again.
func (s *site) restWithCookie(crossOrigin *http.CrossOriginProtection) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from := origin.From(r.Context())
		token := s.cookie(r, signInCookie)
		if from.Authorization != "" || token == "" {
			s.REST.ServeHTTP(w, r)
			return
		}
		if crossOrigin.Check(r) != nil {
			apierr.WriteHTTP(w, apierr.New(apierr.Forbidden, "This request came from another site, which may not use your sign-in cookie."))
			return
		}
		// Shared caches skip responses to requests with an Authorization header, but not to those with a cookie.
		w.Header().Set("Cache-Control", "no-store")
		v := &visit{site: s, w: w, r: r, charged: true} // REST charges for the request itself.
		v.actAs(token)
		if err := v.loadUser(); err != nil {
			apierr.WriteHTTP(w, httpserve.Report(v.ctx, s.Log, err))
			return
		}
		from.Authorization = origin.From(v.ctx).Authorization
		s.REST.ServeHTTP(w, r.WithContext(origin.With(r.Context(), from)))
	})
}
