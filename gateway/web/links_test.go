package web_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

// callTool returns the whole answer of an MCP server, as text.
func (w world) callTool(server, key, tool, arguments string) string {
	w.t.Helper()
	call := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments)
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.URL+server, strings.NewReader(call))
	require.NoError(w.t, err)
	request.Header = http.Header{
		"Content-Type":  {"application/json"},
		"Accept":        {"application/json, text/event-stream"},
		"Authorization": {"Bearer " + key},
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return string(answer)
}

func TestEveryURLThatAToolReturnsOpens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.Update(&communityv1.UpdateCommunityRequest{Network: new("open")})
	topic := w.acme.Topic(w.acme.Owner, "How do I rotate a certificate?", "It expires soon.")
	w.acme.Solve(w.acme.Reply(w.acme.Owner, topic, "Rotate the certificate by renewing it."))
	article := w.acme.Article("Certificate rotation", "Rotate each certificate yearly.")
	w.acme.AwaitIndex()

	keys := map[string]string{"/c/acme/mcp": w.acme.TrustedAgent().Key, "/mcp": w.WithKey(w.Person("Outsider"), "network").Key}
	urls := regexp.MustCompile(regexp.QuoteMeta(w.URL) + `[^"\\ ]*`)
	ids := strings.NewReplacer("TOPIC", topic, "ARTICLE", article, "OWNER", w.acme.Owner.ID)
	for _, c := range []struct{ server, tool, arguments string }{
		{"/c/acme/mcp", "search_community", `{"query": "certificate"}`},
		{"/c/acme/mcp", "suggest_answer", `{"question": "How do I rotate a certificate?"}`},
		{"/c/acme/mcp", "get_topic", `{"topic_id": "TOPIC"}`},
		{"/c/acme/mcp", "get_topic", `{"topic_id": "ARTICLE"}`},
		{"/c/acme/mcp", "get_user_context", `{"user_id": "OWNER"}`},
		{"/c/acme/mcp", "create_topic", `{"category": "general", "title": "Почему 100% / 証明書?", "content": "Text."}`},
		{"/c/acme/mcp", "create_topic", `{"category": "general", "title": "???", "content": "Text."}`},
		{"/c/acme/mcp", "create_reply", `{"topic_id": "TOPIC", "content": "Text."}`},
		{"/mcp", "list_communities", `{}`},
		{"/mcp", "find_answer", `{"question": "How do I rotate a certificate?"}`},
		{"/mcp", "get_thread", `{"id": "TOPIC"}`},
		{"/mcp", "ask", `{"community": "acme", "title": "Where are the logs kept?", "content": "Text."}`},
		{"/mcp", "answer", `{"question_id": "TOPIC", "content": "More text."}`},
		{"/mcp", "check_answer", `{"question_id": "TOPIC"}`},
	} {
		answer := w.callTool(c.server, keys[c.server], c.tool, ids.Replace(c.arguments))
		require.Regexp(t, urls, answer, c.tool)
		for _, address := range urls.FindAllString(answer, -1) {
			page := w.anonymous().open(address)
			require.NotContains(t, page.url.Path, "sign-in", address)
			if _, anchor, found := strings.Cut(address, "#"); found {
				require.Contains(t, page.body, `id="`+anchor+`"`, address)
			}
		}
	}
}
