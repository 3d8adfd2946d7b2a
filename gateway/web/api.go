package web

import (
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/httpserve"
)

// lendSignIn lets the sign-in cookie stand in for a REST request's credential, when it has none.
// As on the pages, one whose sign-in has ended counts as absent, or it would bar the way to signing in again.
func (s *site) lendSignIn(crossOrigin *http.CrossOriginProtection) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, token := origin.From(r.Context()), s.cookie(r, signInCookie)
		if from.Authorization != "" || token == "" {
			s.REST.ServeHTTP(w, r)
			return
		}
		if crossOrigin.Check(r) != nil {
			apierr.WriteHTTP(w, apierr.New(apierr.Forbidden, "This request came from another site, which may not use your sign-in cookie."))
			return
		}
		// A shared cache keeps off an answer to an Authorization header by itself, but not one to a cookie.
		w.Header().Set("Cache-Control", "no-store")
		v := &visit{site: s, w: w, r: r, charged: true} // REST charges for the request itself.
		v.actAs(token)
		if err := v.identify(); err != nil {
			apierr.WriteHTTP(w, httpserve.Report(v.ctx, s.Log, err))
			return
		}
		from.Authorization = origin.From(v.ctx).Authorization
		s.REST.ServeHTTP(w, r.WithContext(origin.With(r.Context(), from)))
	})
}
