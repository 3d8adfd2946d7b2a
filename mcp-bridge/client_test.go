package mcpbridge_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// object is JSON as a client with no generated types sees it.
type object = map[string]any

type response struct {
	status int
	header http.Header
	body   []byte
}

// send is the plainest client: it sets only Content-Type and the headers that it is given.
func send(t *testing.T, method, url, body string, headers map[string]string) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host, request.Close = cmp.Or(headers["Host"], request.Host), true
	received, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer received.Body.Close()
	read, err := io.ReadAll(received.Body)
	require.NoError(t, err)
	require.Len(t, received.Header.Values("X-Request-Id"), 1)
	return response{received.StatusCode, received.Header, read}
}

func bearer(key string) map[string]string {
	if key == "" {
		return map[string]string{}
	}
	return map[string]string{"Authorization": "Bearer " + key}
}

func message(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

func (r response) result(t *testing.T) json.RawMessage {
	t.Helper()
	require.Equal(t, http.StatusOK, r.status, "%s", r.body)
	require.Equal(t, "application/json", r.header.Get("Content-Type"))
	result := parse[struct{ Result json.RawMessage }](t, r.body).Result
	require.NotEmpty(t, result, "%s", r.body)
	return result
}

func parse[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(data, &value), "%s", data)
	return value
}

func encode(t *testing.T, value object) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

type listedTool struct {
	Name                      string
	InputSchema, OutputSchema *jsonschema.Schema
	Annotations               map[string]bool
}

func listTools(t *testing.T, url string) []listedTool {
	t.Helper()
	return parse[struct{ Tools []listedTool }](t, send(t, http.MethodPost, url, message("tools/list", "{}"), nil).result(t)).Tools
}

// outcome is what any transport answers: a result, or a refusal.
type outcome struct {
	result object

	Code    apierr.Code
	Message string
	Details json.RawMessage
}

func (o outcome) paths(t *testing.T) (paths []string) {
	t.Helper()
	for _, violation := range parse[[]apierr.Violation](t, o.Details) {
		paths = append(paths, violation.Path)
	}
	return paths
}

// call calls a tool with arguments exactly as they are written, or with none if they are "".
// Like a strict client, it checks every result against the tool's output schema.
func (w *world) call(t *testing.T, key, tool, arguments string) outcome {
	t.Helper()
	params := fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments)
	if arguments == "" {
		params = fmt.Sprintf(`{"name":%q}`, tool)
	}
	result := parse[struct {
		IsError           bool
		Content           []struct{ Type, Text string }
		StructuredContent json.RawMessage
	}](t, send(t, http.MethodPost, w.mcpURL, message("tools/call", params), bearer(key)).result(t))

	require.Len(t, result.Content, 1)
	assert.Equal(t, "text", result.Content[0].Type)
	assert.JSONEq(t, string(result.StructuredContent), result.Content[0].Text)
	content := parse[object](t, result.StructuredContent)
	require.NoError(t, w.outputSchemas[tool].Validate(content))
	if !result.IsError {
		return outcome{result: content}
	}

	var refusal struct {
		Error   string
		Code    apierr.Code
		Details json.RawMessage
	}
	strict := json.NewDecoder(bytes.NewReader(result.StructuredContent))
	strict.DisallowUnknownFields()
	require.NoError(t, strict.Decode(&refusal))
	require.NotEmpty(t, refusal.Code)
	require.NotEmpty(t, refusal.Error)
	return outcome{Code: refusal.Code, Message: refusal.Error, Details: refusal.Details}
}

// must calls a tool as the trusted agent, and requires success.
func (w *world) must(t *testing.T, tool, arguments string) object {
	t.Helper()
	got := w.call(t, w.agent.Key, tool, arguments)
	require.Empty(t, got.Code, got.Message)
	return got.result
}
