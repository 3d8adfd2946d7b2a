package httpserve

import (
	"net/http"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// Front puts before the routes what every request goes through. The origin comes
// first and the budget last, so that a refusal too has a request id and is counted.
func Front(t telemetry.Telemetry, transport origin.Transport, clientAddress func(*http.Request) string, routes *http.ServeMux) http.Handler {
	next := observed(t, routes, withinBudget(routes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from := origin.Origin{
			RequestID:     origin.RequestID(r.Header.Get(origin.RequestIDHeader)),
			Transport:     transport,
			ClientAddress: clientAddress(r),
			Authorization: r.Header.Get(origin.AuthorizationHeader),
		}
		w.Header().Set(origin.RequestIDHeader, from.RequestID)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r.WithContext(origin.With(r.Context(), from)))
	})
}
