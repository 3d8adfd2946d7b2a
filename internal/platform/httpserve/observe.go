package httpserve

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/felixge/httpsnoop"
	semconv "go.opentelemetry.io/otel/semconv/v1.43.0"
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
		ctx := telemetry.ContinueUntrusted(r.Context(), r.Header.Get(telemetry.ParentHeader))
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
		if span.IsRecording() {
			describe(span, r.Method, route, response.Code)
		}
		telemetry.End(span, origin.From(ctx).RequestID, status, ctx.Err() == nil && response.Code >= http.StatusInternalServerError)
	})
}

var knownMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch,
	http.MethodDelete, http.MethodOptions, http.MethodConnect, http.MethodTrace,
}

// describe gives a span those of OpenTelemetry's conventional attributes that hold no text of the caller's.
func describe(span trace.Span, method, pattern string, status int) {
	if !slices.Contains(knownMethods, method) {
		method = "_OTHER"
	}
	span.SetAttributes(semconv.HTTPRequestMethodKey.String(method), semconv.HTTPResponseStatusCode(status))
	if path := strings.Index(pattern, "/"); path >= 0 { // A pattern may start with a method.
		span.SetAttributes(semconv.HTTPRoute(pattern[path:]))
	}
}
