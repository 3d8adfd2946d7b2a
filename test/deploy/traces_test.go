//go:build deploy

package deploy_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	"github.com/hamlet/hamlet/test/harness"
)

const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"

func (r *release) checkTraces(spans *collector) {
	_, agent := r.Operator.NewAgent("platform", "traced", apischema.GatedScopes()...)
	agent.Header = http.Header{"Traceparent": {"00-" + traceID + "-00f067aa0ba902b7-01"}}
	_, err := agent.CallTool("/c/platform/mcp", "create_topic", object{"category": "general", "title": "Traced", "content": "text"})
	require.NoError(r.t, err)
	want := []string{
		"hamlet-gateway: HTTP /c/{community}/mcp",
		"hamlet-mcp-bridge: HTTP /",
		"hamlet-mcp-bridge: create_topic",
		"hamlet-community: hamlet.community.v1.ThreadService/CreateTopic",
		"hamlet-webhook: webhook-enqueue topic.created",
	}
	stacktest.Eventually(r.t, func(c *assert.CollectT) { assert.Equal(c, want, spans.ancestry(traceID, want[len(want)-1])) })

	agent.Header = nil
	_, err = agent.PostMCP("/c/platform/mcp", object{"id": 1, "method": "tools/call", "params": object{
		"name": "list_categories", "_meta": object{"traceparent": "00-" + traceID + "-00f067aa0ba902b8-01"},
	}})
	require.NoError(r.t, err)
	inCall := []string{"hamlet-mcp-bridge: list_categories", "hamlet-community: hamlet.community.v1.CommunityService/ListCategories"}
	stacktest.Eventually(r.t, func(c *assert.CollectT) { assert.Equal(c, inCall, spans.ancestry(traceID, inCall[1])) })
}

// startTraced runs a stack whose Close sends all its spans. OpenTelemetry's library reads the process's own environment,
// so these tests cannot be parallel.
func startTraced(t *testing.T, env settings.Env) (*stacktest.Hamlet, *collector) {
	t.Helper()
	spans := startCollector(t)
	env["OTEL_EXPORTER_OTLP_ENDPOINT"] = spans.URL
	for name, value := range env {
		t.Setenv(name, value)
	}
	return stacktest.Start(t, env), spans
}

// callAnonymously sends a traceparent by each way in.
func callAnonymously(t *testing.T, h *stacktest.Hamlet, parent string) {
	t.Helper()
	for _, url := range []string{h.URL, "http://" + h.Addresses[component.MCPBridge]} {
		client := harness.NewClient(t, url, "")
		_, err := client.PostMCP("/mcp", object{"id": 1, "method": "tools/call", "params": object{
			"name": "list_communities", "_meta": object{"traceparent": parent},
		}})
		require.NoError(t, err)
		client.Header = http.Header{"Traceparent": {parent}}
		_, err = client.CallTool("/mcp", "list_communities", object{})
		require.NoError(t, err)
	}
	ctx := metadata.AppendToOutgoingContext(t.Context(), "traceparent", parent)
	_, err := h.Communities.ListCommunities(ctx, &communityv1.ListCommunitiesRequest{})
	require.NoError(t, err)
}

func TestOpenTelemetrysVariablesAreObeyed(t *testing.T) {
	for name, row := range map[string]struct {
		env  settings.Env
		sent bool
	}{
		"by default":      {settings.Env{}, true},
		"disabled":        {settings.Env{"OTEL_SDK_DISABLED": "TRUE"}, false},
		"no exporter":     {settings.Env{"OTEL_TRACES_EXPORTER": "none"}, false},
		"otlp":            {settings.Env{"OTEL_TRACES_EXPORTER": "otlp"}, true},
		"always off":      {settings.Env{"OTEL_TRACES_SAMPLER": "always_off"}, false},
		"traces protocol": {settings.Env{"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			h, spans := startTraced(t, row.env)
			callAnonymously(t, h, "")
			h.Close()
			assert.Equal(t, row.sent, len(spans.all()) > 0)
		})
	}
}

func TestACallerCannotForceATraceToBeKept(t *testing.T) {
	for _, sampler := range []string{"traceidratio", "parentbased_traceidratio", "parentbased_always_off"} {
		t.Run(sampler, func(t *testing.T) {
			h, spans := startTraced(t, settings.Env{"OTEL_TRACES_SAMPLER": sampler, "OTEL_TRACES_SAMPLER_ARG": "1e-12"})
			// A sampler that goes by the id keeps this one at any ratio above 0.
			callAnonymously(t, h, "00-4bf92f3577b34da60000000000000001-00f067aa0ba902b7-01")
			h.Close()
			assert.Empty(t, spans.all())
		})
	}
}

func TestATraceIsKeptWholeOrNotAtAll(t *testing.T) {
	h, spans := startTraced(t, settings.Env{"OTEL_TRACES_SAMPLER": "traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0.5"})
	client := harness.NewClient(t, h.URL, "")
	var ids []string
	for i := range 64 {
		// Neither this id nor this flag would be kept by OpenTelemetry's samplers.
		id := fmt.Sprintf("%016xffffffffffffffff", i)
		ids = append(ids, id)
		client.Header = http.Header{"Traceparent": {"00-" + id + "-00f067aa0ba902b7-00"}}
		_, err := client.CallTool("/mcp", "list_communities", object{})
		require.NoError(t, err)
	}
	h.Close()

	whole := []string{
		"hamlet-gateway: HTTP /mcp", "hamlet-mcp-bridge: HTTP /", "hamlet-mcp-bridge: list_communities",
		"hamlet-community: hamlet.community.v1.NetworkService/ListNetworkCommunities",
	}
	kept := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return !slices.ContainsFunc(spans.all(), func(s span) bool { return s.trace == id })
	})
	for _, id := range kept {
		assert.Equal(t, whole, spans.ancestry(id, whole[len(whole)-1]))
	}
	assert.NotEmpty(t, kept)
	assert.Less(t, len(kept), len(ids))
}

func TestSpansHaveConventionalAttributesAndNoTextOfTheCallers(t *testing.T) {
	h, spans := startTraced(t, settings.Env{})
	secret := strings.ToLower(rand.Text())
	client := harness.NewClient(t, h.URL, "")
	for _, path := range []string{"/llms.txt?token=" + secret, "/c/" + secret + "/mcp", "//" + secret} {
		_, err := client.Get(path)
		require.NoError(t, err)
	}
	client.Do(secret+" /communities", nil)
	_, err := h.Communities.GetCommunity(t.Context(), &communityv1.GetCommunityRequest{Community: secret})
	stacktest.RequireCode(t, apierr.NotFound, err)
	h.Close()

	attributes := map[string]map[string]string{}
	for _, s := range spans.all() {
		assert.NotContains(t, fmt.Sprint(s), secret)
		attributes[s.name] = s.attributes
	}
	const method = "hamlet.community.v1.CommunityService/GetCommunity"
	for name, want := range map[string]map[string]string{
		"hamlet-gateway: HTTP GET /llms.txt":      {"http.request.method": "GET", "http.route": "/llms.txt", "http.response.status_code": "200"},
		"hamlet-gateway: HTTP /c/{community}/mcp": {"http.route": "/c/{community}/mcp"},
		"hamlet-gateway: HTTP /api/":              {"http.request.method": "_OTHER"},
		"hamlet-community: " + method:             {"rpc.system.name": "grpc", "rpc.method": method, "rpc.response.status_code": "NOT_FOUND"},
	} {
		assert.Subset(t, attributes[name], want, name)
	}
}
