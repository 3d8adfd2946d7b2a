package mcpbridge_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

func TestArgumentsAsClientsSendThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.community.Solve(w.reply)
	for i := range 6 {
		w.community.Topic(w.agent, fmt.Sprint("Certificate trouble ", i), "Unsolved.")
	}
	w.community.AwaitIndex()

	for filters, hits := range map[string]int{
		`null`:                           8,
		`"{\"limit\": 5}"`:               5,
		`{"limit": "5"}`:                 5,
		`{"limit": 5.0}`:                 5,
		`{"solved_only": "true"}`:        2,
		`{"source_types": "[\"post\"]"}`: 1,
	} {
		assert.Len(t, w.must(t, "search_community", `{"query": "certificate", "filters": `+filters+`}`)["results"], hits, filters)
	}
	for _, none := range []string{"", "null", "{}"} {
		assert.Len(t, w.must(t, "list_categories", none)["categories"], 2, none)
	}

	const content = `{"looks": "like JSON", "n": 5.0}`
	reply := w.must(t, "create_reply", encode(t, object{"topic_id": w.topic, "content": content, "parent_post_id": ""}))
	posts := w.community.Thread(w.topic).GetPosts()
	posted := posts[len(posts)-1]
	assert.Equal(t, reply["post_id"], posted.GetId())
	assert.Equal(t, content, posted.GetContent()) //nolint:testifylint // It must be the same text, not merely the same JSON.
	assert.Nil(t, posted.GetParentPostId())
}

func TestBadArgumentsAreNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	type bad struct{ tool, arguments, path string }
	cases := []bad{
		{"search_community", ``, "query"},
		{"search_community", `{"query": "a", "filters": {"limit": 0}}`, "filters.limit"},
		{"search_community", `{"query": "a", "filters": {"limit": 51}}`, "filters.limit"},
		{"search_community", `{"query": "a", "filters": {"limit": "many"}}`, "filters.limit"},
		{"search_community", `{"query": "a", "filters": {"source_types": ["kb", "wiki"]}}`, "filters.source_types[1]"},
		{"search_community", `{"query": "a", "limit": 5}`, "limit"},
		{"search_community", "{\"query\": \"caf\xe9\"}", "query"},
		{"search_community", `{"query": "\ud83e"}`, "query"},
		{"suggest_answer", `{"question": "a", "limit": 0}`, "limit"},
	}
	for tool := range w.examples() {
		cases = append(cases, bad{tool, encode(t, w.arguments(tool, object{"community": "demo"})), "community"})
	}
	for _, c := range cases {
		got := w.call(t, w.agent.Key, c.tool, c.arguments)
		require.Equal(t, apierr.InvalidRequest, got.Code, "%s %s", c.tool, c.arguments)
		assert.Equal(t, []string{c.path}, got.paths(t))
		assert.Contains(t, got.Message, c.path)
	}
}
