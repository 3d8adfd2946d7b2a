package ops

import (
	"cmp"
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

// Tracing is those of OpenTelemetry's variables that Hamlet acts on. Its library reads the rest.
type Tracing struct {
	Disabled       bool    `env:"OTEL_SDK_DISABLED" envDefault:"false" oneof:"true,false" doc:"Whether tracing is off, even with an endpoint"`
	Exporter       string  `env:"OTEL_TRACES_EXPORTER" oneof:"otlp,none" doc:"Whether traces are sent. If unset, they are if there is an endpoint. Without one, otlp sends to localhost."`
	Endpoint       string  `env:"OTEL_EXPORTER_OTLP_ENDPOINT" format:"url" doc:"Where traces go. OpenTelemetry's other variables, such as OTEL_EXPORTER_OTLP_HEADERS, apply too."`
	TracesEndpoint string  `env:"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" format:"url" doc:"Where traces go, as a whole URL"`
	Protocol       string  `env:"OTEL_EXPORTER_OTLP_PROTOCOL" envDefault:"http/protobuf" oneof:"http/protobuf,grpc" doc:"How traces are sent"`
	TracesProtocol string  `env:"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL" oneof:"http/protobuf,grpc" doc:"Overrides OTEL_EXPORTER_OTLP_PROTOCOL"`
	Sampler        string  `env:"OTEL_TRACES_SAMPLER" envDefault:"parentbased_always_on" oneof:"always_on,always_off,traceidratio,parentbased_always_on,parentbased_always_off,parentbased_traceidratio" doc:"Which traces are kept. Only another component counts as a parent, and a ratio is drawn at random, whatever the trace's id."`
	Share          float64 `env:"OTEL_TRACES_SAMPLER_ARG" envDefault:"1" format:"share" doc:"The share of traces that a ratio keeps, from 0 to 1"`
}

// Enabled reports whether traces are to be sent.
func (t Tracing) Enabled() bool {
	return !t.Disabled && t.Exporter != "none" && (t.Exporter == "otlp" || t.Endpoint != "" || t.TracesEndpoint != "")
}

// Export returns a tracer whose spans go to the collector. flush sends the remaining spans, and gives up after two seconds.
func (t Tracing) Export(ctx context.Context, log *slog.Logger, component string) (_ trace.Tracer, flush func(), err error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("exporting traces failed", "error", err) }))
	exporter, err := otlptrace.New(ctx, t.client())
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
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter), sdktrace.WithResource(service), sdktrace.WithSampler(t.sampler()))
	return provider.Tracer("hamlet"), func() {
		flushCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		if err := provider.Shutdown(flushCtx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

func (t Tracing) client() otlptrace.Client {
	if cmp.Or(t.TracesProtocol, t.Protocol) == "grpc" {
		return otlptracegrpc.NewClient()
	}
	return otlptracehttp.NewClient()
}
