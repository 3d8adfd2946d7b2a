package httpserve

import (
	"net/http"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

const maxURLAndHeaderBytes = 64 << 10

// Middleware wraps the routes in the middleware that every request passes through. The origin is set first and the
// memory budget is checked last, so that a request over the budget still has a request id and is counted.
func Middleware(
	t telemetry.Telemetry, transport origin.Transport, clientAddress func(*http.Request) string, routes *http.ServeMux,
) http.Handler {
	next := withTelemetry(t, routes, withMemoryBudget(routes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from := origin.Origin{
			RequestID:     origin.RequestID(r.Header.Get(origin.RequestIDHeader)),
			Transport:     transport,
			ClientAddress: clientAddress(r),
			Authorization: r.Header.Get(origin.AuthorizationHeader),
		}
		w.Header().Set(origin.RequestIDHeader, from.RequestID)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if urlAndHeaderBytes(r) > maxURLAndHeaderBytes {
			apierr.WriteHTTP(w, apierr.New(apierr.InvalidRequest,
				"The request's URL and headers are larger than the limit of %d KiB.", maxURLAndHeaderBytes>>10))
			return
		}
		next.ServeHTTP(w, r.WithContext(origin.With(r.Context(), from)))
	})
}

func urlAndHeaderBytes(r *http.Request) int {
	size := len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	return size
}
