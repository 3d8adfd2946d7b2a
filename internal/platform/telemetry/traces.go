package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// ParentHeader carries a trace over HTTP and gRPC alike, in the form that the W3C gives it.
const ParentHeader = "traceparent"

// Parent returns the value that lets another process go on with the context's trace. Outside one it is empty.
func Parent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[ParentHeader]
}

// Continue puts the context in the trace of a [Parent]. It ignores one that is empty or malformed.
func Continue(ctx context.Context, parent string) context.Context {
	if parent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{ParentHeader: parent})
}

type untracedKey struct{}

// Untraced marks a call that [Calls.Begin] should count, and give no span.
func Untraced(ctx context.Context) context.Context {
	return context.WithValue(ctx, untracedKey{}, true)
}

// End ends a span with its outcome. Spans never hold URLs or errors' texts, which may have secrets
// or what people wrote: the request id leads to the log.
func End(span trace.Span, requestID, outcome string, failed bool) {
	if span.IsRecording() {
		span.SetAttributes(attribute.String("hamlet.request_id", requestID), attribute.String("hamlet.outcome", outcome))
		if failed {
			span.SetStatus(codes.Error, outcome)
		}
	}
	span.End()
}
