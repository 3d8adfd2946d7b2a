package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// ParentHeader is the W3C Trace Context header, used over both HTTP and gRPC.
const ParentHeader = "traceparent"

// Parent returns the [ParentHeader] value for the context's trace, or "" if there is no trace.
func Parent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[ParentHeader]
}

// Continue puts the context in the trace of another component's [Parent]. It ignores one that is empty or malformed.
func Continue(ctx context.Context, parent string) context.Context {
	if parent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{ParentHeader: parent})
}

type undecidedKey struct{}

// ContinueUntrusted is [Continue] for a parent that anyone may have written. It takes the ids, but not the caller's word on
// whether the trace is kept: what has been decided for the context stands, and otherwise the trace is [Undecided].
func ContinueUntrusted(ctx context.Context, parent string) context.Context {
	theirs := trace.SpanContextFromContext(Continue(ctx, parent))
	if !theirs.IsRemote() {
		return ctx
	}
	ours := trace.SpanContextFromContext(ctx)
	ctx = context.WithValue(ctx, undecidedKey{}, Undecided(ctx))
	return trace.ContextWithSpanContext(ctx, theirs.WithTraceFlags(theirs.TraceFlags().WithSampled(ours.IsSampled())))
}

// Undecided reports whether no component has yet decided whether the context's trace is kept.
func Undecided(ctx context.Context) bool {
	parent := trace.SpanContextFromContext(ctx)
	return !parent.IsValid() || parent.IsRemote() && ctx.Value(undecidedKey{}) == true
}

type untracedKey struct{}

// Untraced marks a context so that [Calls.Begin] counts its call but starts no span.
func Untraced(ctx context.Context) context.Context {
	return context.WithValue(ctx, untracedKey{}, true)
}

// End ends a span with its outcome. Spans never hold URLs or error messages, which may contain secrets
// or user content. Use the request id to find those in the log.
func End(span trace.Span, requestID, outcome string, failed bool) {
	if span.IsRecording() {
		span.SetAttributes(attribute.String("hamlet.request_id", requestID), attribute.String("hamlet.outcome", outcome))
		if failed {
			span.SetStatus(codes.Error, outcome)
		}
	}
	span.End()
}
