//go:build deploy

package deploy_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"

// collector takes spans over OTLP.
type collector struct {
	*httptest.Server
	mu    sync.Mutex
	spans map[string]span
}

type span struct{ name, parent string }

func startCollector(t *testing.T) *collector {
	t.Helper()
	c := &collector{spans: map[string]span{}}
	c.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		var batch tracev1.TracesData
		if err != nil || !assert.NoError(t, proto.Unmarshal(body, &batch)) {
			return
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, from := range batch.GetResourceSpans() {
			var service string
			for _, attribute := range from.GetResource().GetAttributes() {
				if attribute.GetKey() == "service.name" {
					service = attribute.GetValue().GetStringValue()
				}
			}
			for _, s := range from.GetScopeSpans()[0].GetSpans() {
				assert.Equal(t, traceID, hex.EncodeToString(s.GetTraceId()), "no other trace is sampled")
				c.spans[string(s.GetSpanId())] = span{service + ": " + s.GetName(), string(s.GetParentSpanId())}
			}
		}
	}))
	t.Cleanup(c.Close)
	return c
}

// ancestry returns the names from the root down to the span with this name.
func (c *collector) ancestry(name string) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.spans {
		if s.name == name {
			for found := true; found; s, found = c.spans[s.parent] {
				names = append(names, s.name)
			}
		}
	}
	slices.Reverse(names)
	return names
}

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
	stacktest.Eventually(r.t, func(c *assert.CollectT) { assert.Equal(c, want, spans.ancestry(want[len(want)-1])) })

	agent.Header = nil
	_, err = agent.PostMCP("/c/platform/mcp", object{"id": 1, "method": "tools/call", "params": object{
		"name": "list_categories", "_meta": object{"traceparent": "00-" + traceID + "-00f067aa0ba902b8-01"},
	}})
	require.NoError(r.t, err)
	inCall := []string{"hamlet-mcp-bridge: list_categories", "hamlet-community: hamlet.community.v1.CommunityService/ListCategories"}
	stacktest.Eventually(r.t, func(c *assert.CollectT) { assert.Equal(c, inCall, spans.ancestry(inCall[1])) })
}
