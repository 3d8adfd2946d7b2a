package api_test

import (
	"bytes"
	"math"
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/auth/authz"
	"github.com/hamlet/hamlet/internal/auth/origin"
)

type answer struct {
	body []byte
	err  error
	// inURL says that the field went in the path or the query.
	inURL bool
}

// rawTransport sends a call that may have one invalid field. carried is false if the transport cannot encode it.
type rawTransport func(c call, field string) (_ answer, carried bool)

const pastMaxTime = "gRPC, past the maximum time"

func (s *scene) rawTransportsFor(method protoreflect.MethodDescriptor, key string) map[string]rawTransport {
	transports := map[string]rawTransport{
		"gRPC": func(c call, _ string) (answer, bool) {
			return s.rawGRPC(key, c, func(protoreflect.Message) bool { return true })
		},
		pastMaxTime: func(c call, _ string) (answer, bool) { return s.rawGRPC(key, c, exceedMaxTime) },
	}
	if route, routed := apischema.RouteOf(method); routed {
		transports["REST"] = func(c call, field string) (answer, bool) {
			got := s.rawREST(key, c)
			got.inURL = !route.TakesBody() || slices.Contains(route.PathFields(), protoreflect.Name(field))
			return got, true
		}
	}
	tool := apischema.ToolOf(method).GetName()
	onNetwork := apischema.RuleOf(method).GetNetwork()
	if tool != "" && onNetwork {
		transports["MCP"] = func(c call, _ string) (answer, bool) { return s.rawTool("/mcp", key, tool, c.fields), true }
	}
	if tool != "" && !onNetwork {
		transports["MCP"] = func(c call, field string) (answer, bool) {
			if field == "community" {
				return answer{}, false
			}
			delete(c.fields, "community")
			return s.rawTool("/c/"+s.slug+"/mcp", s.agents[moderatorAgent].Key, tool, c.fields), true
		}
	}
	return transports
}

func (w *world) rawGRPC(key string, c call, finish func(protoreflect.Message) bool) (got answer, carried bool) {
	request := dynamicpb.NewMessage(c.method.Input())
	if protojson.Unmarshal(w.encode(c.fields), request) != nil || !finish(request) {
		return got, false
	}
	ctx := w.As(key)
	if rule, _ := authz.RuleOf(c.method); rule.IsInternal() {
		ctx = metadata.AppendToOutgoingContext(ctx, origin.ServiceTokenHeader, w.ServiceToken)
	}
	got.body, got.err = w.invoke(ctx, c.method, request)
	return got, true
}

// exceedMaxTime replaces maxTime with a later time that only the binary format can encode.
func exceedMaxTime(request protoreflect.Message) (found bool) {
	_ = protorange.Range(request, func(values protopath.Values) error {
		if moment, is := values.Index(-1).Value.Interface().(protoreflect.Message); is && moment.Descriptor().Name() == "Timestamp" {
			if fields := moment.Descriptor().Fields(); moment.Get(fields.ByName("nanos")).Int() == 999_999_999 {
				moment.Set(fields.ByName("seconds"), protoreflect.ValueOfInt64(math.MaxInt64/2))
				found = true
			}
		}
		return nil
	})
	return found
}

func (w *world) rawREST(key string, c call) answer {
	response, body := w.exchange(w.newRequest(key, c))
	if response.StatusCode == http.StatusOK {
		return answer{body: body}
	}
	return answer{err: w.refusal(response, body)}
}

func (w *world) rawTool(path, key, tool string, arguments object) answer {
	response := w.mcp(path, key, "tools/call", object{"name": tool, "arguments": arguments})
	content := response.Get("result.structuredContent")
	require.True(w.t, content.Exists(), "%s: %.300s", tool, response.Raw)
	if !response.Get("result.isError").Bool() {
		return answer{body: []byte(content.Raw)}
	}
	return answer{err: apierr.New(apierr.Code(content.Get("code").Str), "%s", content.Get("error").Str)}
}

func (w *world) mcp(path, key, method string, params object) gjson.Result {
	message := w.encode(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.URL+path, bytes.NewReader(message))
	require.NoError(w.t, err)
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	_, body := w.exchange(request)
	return gjson.ParseBytes(body)
}
