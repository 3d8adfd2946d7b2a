package telemetry

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	semconv "go.opentelemetry.io/otel/semconv/v1.43.0"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	rpccode "google.golang.org/genproto/googleapis/rpc/code"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

// Calls records a count, a duration and a span for each call of an RPC or a tool.
type Calls struct {
	tracer    trace.Tracer
	count     *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

// RPCs registers the metrics of a gRPC server.
func (t Telemetry) RPCs() Calls {
	return Calls{
		t.Tracer,
		t.Counter("hamlet_rpc_calls_total", "RPCs that have ended. The code is ok, canceled or an error code.", "method", "code"),
		t.Durations("hamlet_rpc_duration_seconds", "How long RPCs took.", "method"),
	}
}

// Tools registers the metrics of the MCP servers.
func (t Telemetry) Tools() Calls {
	return Calls{
		t.Tracer,
		t.Counter("hamlet_tool_calls_total", "MCP tool calls that have ended, by their outcome.", "tool", "code"),
		t.Durations("hamlet_tool_duration_seconds", "How long MCP tool calls took.", "tool"),
	}
}

// Expect initialises a name's counters to zero. Otherwise Prometheus would not see the first failure as an increase.
func (c Calls) Expect(name string) {
	c.count.WithLabelValues(name, "ok")
	c.count.WithLabelValues(name, string(apierr.Internal))
}

// Refused counts a call that was rejected before it began.
func (c Calls) Refused(name string, code apierr.Code) {
	c.count.WithLabelValues(name, string(code)).Inc()
}

// Begin starts recording a call. The caller must pass the call's error to end.
func (c Calls) Begin(ctx context.Context, name string, options ...trace.SpanStartOption) (_ context.Context, end func(error)) {
	start := time.Now()
	var span trace.Span = noop.Span{}
	if ctx.Value(untracedKey{}) == nil {
		ctx, span = c.tracer.Start(ctx, name, options...)
	}
	return ctx, func(err error) {
		code := outcome(ctx, err)
		c.count.WithLabelValues(name, code).Inc()
		c.durations.WithLabelValues(name).Observe(time.Since(start).Seconds())
		End(span, origin.From(ctx).RequestID, code, code == string(apierr.Internal))
	}
}

// BeginRPC is [Calls.Begin] for a gRPC server, with OpenTelemetry's conventional attributes. The method is service/name.
func (c Calls) BeginRPC(ctx context.Context, method string) (_ context.Context, end func(error)) {
	ctx, endCall := c.Begin(ctx, method,
		trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(semconv.RPCSystemNameGRPC, semconv.RPCMethod(method)))
	return ctx, func(err error) {
		if span := trace.SpanFromContext(ctx); span.IsRecording() {
			span.SetAttributes(semconv.RPCResponseStatusCode(grpcCode(ctx, err).String()))
		}
		endCall(err)
	}
}

func grpcCode(ctx context.Context, err error) rpccode.Code {
	switch outcome(ctx, err) {
	case "ok":
		return rpccode.Code_OK
	case "canceled":
		return rpccode.Code_CANCELLED
	default:
		return rpccode.Code(apierr.From(err).GRPCStatus().Code())
	}
}

// outcome is "ok", the error's code, or "canceled" if the client disconnected.
func outcome(ctx context.Context, err error) string {
	if err == nil {
		return "ok"
	}
	code := apierr.From(err).Code
	if code == apierr.Internal && errors.Is(ctx.Err(), context.Canceled) {
		return "canceled"
	}
	return string(code)
}
