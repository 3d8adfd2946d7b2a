package e2e_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
)

// `make bench` measures what this costs.
func TestLoadTheLongestAndDeepestThread(t *testing.T) {
	t.Parallel()
	const replies = 10_000
	f := newFixture(t, 1)
	slug := f.Operator.ImportThread("acme", replies-1, true)
	last := f.mcp.OK("get_topic", object{"topic_id": slug}).Get("posts.@reverse.0.id").Str
	f.Operator.OK("POST "+acme+"/topics/"+slug+"/replies", object{"parent_post_id": last, "content": "Post 10000"})
	f.mcp.Refused(apierr.Locked, "create_reply", object{"topic_id": slug, "content": "One too many"})

	var depth int64
	for cursor, more := "", true; more; more = cursor != "" {
		page := f.Operator.OK("GET "+acme+"/topics/"+slug+"?max_chars=20000&cursor="+cursor, nil)
		for _, got := range page.Get("posts.#.depth").Array()[1:] {
			depth++
			require.Equal(t, depth, got.Int())
		}
		cursor = page.Get("next_cursor").Str
	}
	assert.EqualValues(t, replies, depth)

	var shown int
	nextPage := regexp.MustCompile(`rel="next" href="([^"]+)"`)
	for next := []string{"", "/c/acme/t/" + slug}; next != nil; {
		page, err := f.Operator.Get(html.UnescapeString(next[1]))
		require.NoError(t, err)
		shown += strings.Count(page.Body, "<article ") - 1 // Every page has the question.
		next = nextPage.FindStringSubmatch(page.Body)
	}
	assert.Equal(t, replies, shown)

	f.Operator.OK("DELETE "+acme+"/topics/"+slug, nil)
	assert.Zero(t, f.count("SELECT count(*) FROM community.posts WHERE content LIKE 'Post %'"))
}
