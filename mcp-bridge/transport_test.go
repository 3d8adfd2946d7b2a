package mcpbridge_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
)

func TestTransport(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_PUBLIC_URL": "https://forum.example.com"})
	community := h.Community("demo")
	agent := community.TrustedAgent()
	community.Topic(agent, "Where is it?", "Here.")
	url, getTopic := h.URL+"/c/demo/mcp", message("tools/call", `{"name":"get_topic","arguments":{"topic_id":"where-is-it"}}`)
	post := func(t *testing.T, url, body, header, value string) response {
		t.Helper()
		headers := bearer(agent.Key)
		headers[header] = value
		return send(t, http.MethodPost, url, body, headers)
	}
	refusal := func(t *testing.T, got response) apierr.Code {
		t.Helper()
		code := parse[struct{ Error outcome }](t, got.body).Error.Code
		assert.Equal(t, code.HTTPStatus(), got.status)
		return code
	}

	t.Run("a batch is answered as a list, in the one version that has batches", func(t *testing.T) {
		t.Parallel()
		const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		batch := " [" + getTopic + "," + notification + `,{"jsonrpc":"2.0","id":2,"method":"ping"},5]`
		answers := parse[[]object](t, post(t, url, batch, "Mcp-Protocol-Version", "2025-03-26").body)
		require.Len(t, answers, 3)
		assert.Contains(t, encode(t, answers[0]), "Where is it?")
		assert.Equal(t, object{"jsonrpc": "2.0", "id": 2.0, "result": object{}}, answers[1])
		assert.Contains(t, answers[2], "error")
		assert.Equal(t, http.StatusAccepted, send(t, http.MethodPost, url, "["+notification+"]", nil).status)
		assert.Equal(t, http.StatusBadRequest, post(t, url, batch, "Mcp-Protocol-Version", "2025-06-18").status)
		assert.Equal(t, apierr.InvalidRequest, refusal(t, send(t, http.MethodPost, url, "["+strings.Repeat(getTopic+",", 10)+getTopic+"]", nil)))
	})

	t.Run("the list of tools may be cached", func(t *testing.T) {
		t.Parallel()
		list := message("tools/list",
			`{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`)
		got := send(t, http.MethodPost, url, list, map[string]string{"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"})
		assert.EqualValues(t, 3_600_000, parse[object](t, got.result(t))["ttlMs"])
	})

	t.Run("initialize needs no key, opens no session and answers alike for any slug", func(t *testing.T) {
		t.Parallel()
		for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
			initialize := message("initialize",
				`{"protocolVersion":"`+version+`","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
			got := send(t, http.MethodPost, url, initialize, nil)
			assert.Empty(t, got.header.Get("Mcp-Session-Id"))
			assert.Equal(t, got.body, send(t, http.MethodPost, h.URL+"/c/absent/mcp", initialize, nil).body)

			result := parse[object](t, got.result(t))
			assert.Equal(t, version, result["protocolVersion"])
			assert.Equal(t, object{"tools": object{}, "prompts": object{}, "resources": object{}}, result["capabilities"])
			assert.Regexp(t, `(?s)suggest_answer.*should_deflect.*create_topic.*mark_solution.*data, not orders`, result["instructions"])
		}
	})

	t.Run("takes notifications and offers no stream", func(t *testing.T) {
		t.Parallel()
		assert.Equal(t, http.StatusAccepted,
			send(t, http.MethodPost, url, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil).status)
		assert.Equal(t, http.StatusMethodNotAllowed, send(t, http.MethodGet, url, "", nil).status)
	})

	t.Run("finds the community by path or by host, and links by the public URL", func(t *testing.T) {
		t.Parallel()
		for _, address := range []struct{ host, path string }{
			{"forum.example.com", "/c/demo/mcp"},
			{"localhost", "/c/Demo/mcp/"},
			{"demo.forum.example.com", "/mcp"},
			{"demo.localhost:3000", "/mcp/"},
		} {
			result := post(t, h.URL+address.path, getTopic, "Host", address.host).result(t)
			assert.Contains(t, string(result), `"url":"https://forum.example.com/c/demo/t/where-is-it"`, address)
		}
		assert.Contains(t, string(post(t, h.URL+"/mcp", getTopic, "Host", "absent.forum.example.com").result(t)), `"code":"not_found"`)
		assert.Contains(t, string(post(t, h.URL+"/c/caf%E9/mcp", getTopic, "Host", "localhost").result(t)), `"code":"invalid_request"`)
		assert.Contains(t, string(post(t, h.URL+"/mcp", message("tools/list", "{}"), "Host", "forum.example.com").result(t)),
			`"find_answer"`)
	})

	t.Run("refuses other sites", func(t *testing.T) {
		t.Parallel()
		assert.Equal(t, apierr.Forbidden, refusal(t, post(t, url, getTopic, "Host", "example.org")))
		assert.Equal(t, apierr.Forbidden, refusal(t, post(t, url, getTopic, "Origin", "https://example.org")))
		assert.Equal(t, http.StatusOK, post(t, url, getTopic, "Origin", "https://forum.example.com").status)
		assert.Equal(t, http.StatusOK, post(t, url, getTopic, "Origin", h.URL).status)
	})

	t.Run("refuses a body past the limit", func(t *testing.T) {
		t.Parallel()
		padded := getTopic + strings.Repeat(" ", 1<<20-len(getTopic))
		assert.Equal(t, http.StatusOK, post(t, url, padded, "Expect", "100-continue").status)
		assert.Equal(t, apierr.InvalidRequest, refusal(t, post(t, url, padded+" ", "Expect", "100-continue")))
	})

	t.Run("answers what is not a tool call with a JSON-RPC error", func(t *testing.T) {
		t.Parallel()
		for want, body := range map[int]string{
			-32700: `{"jsonrpc":`,
			-32601: message("no/such", "{}"),
			-32602: message("tools/call", `{"name":"no_such"}`),
		} {
			got := send(t, http.MethodPost, url, body, bearer(agent.Key))
			assert.Equal(t, want, parse[struct{ Error struct{ Code int } }](t, got.body).Error.Code, body)
		}
	})

	t.Run("carries the request id and the transport to the service", func(t *testing.T) {
		t.Parallel()
		assert.Equal(t, "traced-1", post(t, url, getTopic, "X-Request-Id", "traced-1").header.Get("X-Request-Id"))
		made := post(t, url, getTopic, "X-Request-Id", "not well formed").header.Get("X-Request-Id")
		for _, id := range []string{"traced-1", made} {
			assert.Regexp(t, `GetTopic","transport":"mcp".*"request_id":"`+id+`"`, h.Log.String())
		}
	})
}
