package ops

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/hamlet/hamlet/internal/platform/version"
)

// ExportTraces returns a tracer whose spans go to the collector that OpenTelemetry's own
// environment variables name. flush sends the remaining spans, and gives up after two seconds.
func ExportTraces(ctx context.Context, log *slog.Logger, component string, overGRPC bool) (_ trace.Tracer, flush func(), err error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("exporting traces failed", "error", err) }))
	exporter, err := otlptrace.New(ctx, newClient(overGRPC))
	if err != nil {
		return nil, nil, err
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(
			attribute.String("service.name", "hamlet-"+component),
			attribute.String("service.version", version.String()),
		),
		resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	return provider.Tracer("hamlet"), func() {
		flushCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		if err := provider.Shutdown(flushCtx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

func newClient(overGRPC bool) otlptrace.Client {
	if overGRPC {
		return otlptracegrpc.NewClient()
	}
	return otlptracehttp.NewClient()
}
