package web

import (
	"net/http"

	"github.com/hamlet/hamlet/internal/apierr"
	"github.com/hamlet/hamlet/internal/origin"
)

// lendSignIn lets the sign-in cookie stand in for a REST request's credential, when it has none.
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
		from.Authorization = "Bearer " + token
		s.REST.ServeHTTP(w, r.WithContext(origin.With(r.Context(), from)))
	})
}
