//go:build deploy

package deploy_test

import (
	"cmp"
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	commonv1 "go.opentelemetry.io/proto/otlp/common/v1"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// collector takes spans over OTLP, by HTTP only.
type collector struct {
	*httptest.Server
	mu    sync.Mutex
	spans map[string]span
}

type span struct {
	trace, name, parent string
	attributes          map[string]string
}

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
			service := asText(from.GetResource().GetAttributes())["service.name"]
			for _, s := range from.GetScopeSpans()[0].GetSpans() {
				c.spans[string(s.GetSpanId())] = span{
					trace: hex.EncodeToString(s.GetTraceId()), name: service + ": " + s.GetName(),
					parent: string(s.GetParentSpanId()), attributes: asText(s.GetAttributes()),
				}
			}
		}
	}))
	t.Cleanup(c.Close)
	return c
}

func asText(attributes []*commonv1.KeyValue) map[string]string {
	texts := map[string]string{}
	for _, a := range attributes {
		texts[a.GetKey()] = cmp.Or(a.GetValue().GetStringValue(), strconv.FormatInt(a.GetValue().GetIntValue(), 10))
	}
	return texts
}

func (c *collector) all() []span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.spans))
}

// ancestry returns the names from a trace's root down to the span with this name.
func (c *collector) ancestry(trace, name string) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.spans {
		if s.trace == trace && s.name == name {
			for found := true; found; s, found = c.spans[s.parent] {
				names = append(names, s.name)
			}
		}
	}
	slices.Reverse(names)
	return names
}
