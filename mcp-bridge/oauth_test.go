package mcpbridge_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheOAuthAddressChallengesAllButItsAgents(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	address := w.mcpURL + "/oauth"
	foreign := w.Community("other").TrustedAgent()
	for _, body := range []string{
		message("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`),
		message("tools/list", "{}"),
		message("tools/call", `{"name":"list_categories"}`),
		message("tools/call", `{"name":"list_categories","arguments":{"unknown":1}}`),
		message("tools/call", `{"name":"get_topic","arguments":{"topic_id":"absent"}}`),
		"[" + message("ping", "{}") + "]",
	} {
		assert.Equal(t, http.StatusOK, send(t, http.MethodPost, address, body, bearer(w.agent.Key)).status, body)
		for _, key := range []string{"", "hmlt_at_unknown", "hmlt_live_unknown", foreign.Key, w.community.Owner.Key} {
			got := send(t, http.MethodPost, address, body, bearer(key))
			assert.Equal(t, http.StatusUnauthorized, got.status, "%s with %s", body, key)
			assert.Contains(t, got.header.Get("WWW-Authenticate"), "resource_metadata=")
			assert.Equal(t, got.body, send(t, http.MethodPost, w.URL+"/c/absent/mcp/oauth", body, bearer(key)).body)
		}
	}
}
