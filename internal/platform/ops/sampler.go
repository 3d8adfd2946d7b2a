package ops

import (
	"math/rand/v2"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/hamlet/hamlet/internal/platform/telemetry"
)

// sampler is the one that OTEL_TRACES_SAMPLER names, but with a [lottery] for any that depends on the caller's flag or trace id.
func (t Tracing) sampler() sdktrace.Sampler {
	switch t.Sampler {
	case "always_on":
		return sdktrace.AlwaysSample()
	case "always_off":
		return sdktrace.NeverSample()
	case "parentbased_always_on":
		return lottery{share: 1}
	case "parentbased_always_off":
		return lottery{share: 0}
	default:
		return lottery{share: t.Share}
	}
}

// lottery keeps a share of traces, drawn where each enters Hamlet. Later spans follow their parent.
// OpenTelemetry's own sampler goes by the trace id, which a caller can choose.
type lottery struct{ share float64 }

func (l lottery) ShouldSample(p sdktrace.SamplingParameters) sdktrace.SamplingResult {
	keep := trace.SpanContextFromContext(p.ParentContext).IsSampled()
	if telemetry.Undecided(p.ParentContext) {
		keep = rand.Float64() < l.share
	}
	if keep {
		return sdktrace.AlwaysSample().ShouldSample(p)
	}
	return sdktrace.NeverSample().ShouldSample(p)
}

func (lottery) Description() string { return "lottery" }
