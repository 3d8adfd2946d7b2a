package httpserve

import (
	"net/http"
	"strconv"

	"github.com/felixge/httpsnoop"
	"go.opentelemetry.io/otel/trace"

	"github.com/hamlet/hamlet/internal/auth/origin"
	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// withTelemetry records a count, a duration and a span for each request. They are labelled with the route's
// pattern, because a path may hold a secret, such as an invitation's token.
func withTelemetry(t telemetry.Telemetry, routes *http.ServeMux, next http.Handler) http.Handler {
	count := t.Counter("hamlet_http_requests_total", "HTTP requests that have been answered.", "route", "status")
	durations := t.Durations("hamlet_http_request_duration_seconds", "How long HTTP requests took.", "route")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := telemetry.Continue(r.Context(), r.Header.Get(telemetry.ParentHeader))
		ctx, span := t.Tracer.Start(ctx, "HTTP", trace.WithSpanKind(trace.SpanKindServer))
		r = r.WithContext(ctx)
		var route string
		if r.Method != http.MethodConnect { // For that method, the mux may give the path in place of a pattern.
			_, route = routes.Handler(r)
		}
		span.SetName("HTTP " + route)
		response := httpsnoop.CaptureMetrics(next, w, r)

		status := strconv.Itoa(response.Code)
		if ctx.Err() != nil {
			status = "canceled"
		}
		count.WithLabelValues(route, status).Inc()
		durations.WithLabelValues(route).Observe(response.Duration.Seconds())
		telemetry.End(span, origin.From(ctx).RequestID, status, ctx.Err() == nil && response.Code >= http.StatusInternalServerError)
	})
}
