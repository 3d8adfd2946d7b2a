package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// MCP is a session of the official Go client.
type MCP struct {
	*mcp.ClientSession

	tb testing.TB
}

// MCP connects to the server at a path, with the client's credential.
func (c Client) MCP(path string) MCP {
	c.tb.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: c.URL + path, HTTPClient: &http.Client{Transport: bearer(c.Key)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(c.tb.Context(), transport, nil)
	require.NoError(c.tb, err)
	c.tb.Cleanup(func() { _ = session.Close() })
	return MCP{ClientSession: session, tb: c.tb}
}

// CallTool calls a tool that must succeed with one plain POST, which leaves more of the processor
// to the server than the official client does. It may be called from any goroutine.
func (c Client) CallTool(path, tool string, arguments Object) (content gjson.Result, err error) {
	response, err := c.PostTool(path, tool, arguments)
	if err != nil {
		return content, err
	}
	if content = response.Get("result.structuredContent"); !content.Exists() || response.Get("result.isError").Bool() {
		return content, fmt.Errorf("%s: status %d: %s", tool, response.Status, response.Raw)
	}
	return content, nil
}

// PostTool is [Client.CallTool] for a call that may fail. It returns the raw response.
func (c Client) PostTool(path, tool string, arguments Object) (Response, error) {
	return c.PostMCP(path, Object{"id": 1, "method": "tools/call", "params": Object{"name": tool, "arguments": arguments}})
}

// PostMCP sends one JSON-RPC message.
func (c Client) PostMCP(path string, message Object) (Response, error) {
	message["jsonrpc"] = "2.0"
	return c.send(http.MethodPost, path, message)
}

type bearer string

func (key bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+string(key))
	}
	return http.DefaultTransport.RoundTrip(request)
}

// Try calls a tool, and returns its structured content. It may be called from any goroutine.
func (m MCP) Try(tool string, arguments Object) (content gjson.Result, isError bool, err error) {
	result, err := m.CallTool(m.tb.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return content, false, err
	}
	encoded, err := json.Marshal(result.StructuredContent)
	return gjson.ParseBytes(encoded), result.IsError, err
}

// OK calls a tool that must succeed.
func (m MCP) OK(tool string, arguments Object) gjson.Result {
	m.tb.Helper()
	content, isError, err := m.Try(tool, arguments)
	require.NoError(m.tb, err)
	require.False(m.tb, isError, "%s: %s", tool, content.Raw)
	return content
}

// Refused calls a tool that must answer with this error code.
func (m MCP) Refused(code apierr.Code, tool string, arguments Object) gjson.Result {
	m.tb.Helper()
	content, isError, err := m.Try(tool, arguments)
	require.NoError(m.tb, err)
	require.True(m.tb, isError, "%s: %s", tool, content.Raw)
	require.Equal(m.tb, string(code), content.Get("code").Str, content.Raw)
	return content
}
