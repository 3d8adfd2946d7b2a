package community_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func newTopic(title, content string) *communityv1.CreateTopicRequest {
	return &communityv1.CreateTopicRequest{Community: "acme", Category: "general", Title: title, Content: content}
}

func TestEverySlugOpensItsOwnTopic(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	otherID := acme.Topic(acme.Owner, "Another topic", "text")

	for i, c := range []struct{ title, slug string }{
		{"한글 테스트", "hangeul-teseuteu"},
		{"한글 테스트", "hangeul-teseuteu-2"},
		{"🤔🤔🤔", "topic"},
		{"🤔🤔🤔", "topic-2"},
		{"???", "topic-3"},
		{"???", "topic-4"},
		{"127", "127"},
		{"new", "new"},
		{otherID, otherID + "-2"},
		{strings.ReplaceAll(otherID, "-", ""), strings.ReplaceAll(otherID, "-", "") + "-2"},
		{"a" + otherID + "b", "a" + otherID + "b"},
		{"Foo", "foo"},
		{"Foo", "foo-2"},
		{"Foo 2", "foo-2-2"},
		{"Foo 3", "foo-3"},
		{"Foo", "foo-4"},
		{strings.Repeat("word ", 59), strings.Repeat("word-", 15) + "word"},
	} {
		created, err := h.Threads.CreateTopic(acme.Owner.Ctx, newTopic(c.title, fmt.Sprint("content ", i)))
		require.NoError(t, err)
		assert.Equal(t, c.slug, created.GetSlug())
		assert.Equal(t, h.URL+"/c/acme/t/"+c.slug, created.GetUrl())
		assert.Equal(t, created.GetTopicId(), acme.Thread(c.slug).GetTopic().GetId())
	}
	assert.Equal(t, "Another topic", acme.Thread(strings.ToUpper(otherID)).GetTopic().GetTitle())
}

func TestEqualTitlesAtOnceGetDistinctSlugs(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")

	created := make([]*communityv1.CreateTopicResponse, 20)
	var writers errgroup.Group
	for i := range created {
		writers.Go(func() (err error) {
			created[i], err = h.Threads.CreateTopic(acme.Owner.Ctx, newTopic("The same title", fmt.Sprint("content ", i)))
			return err
		})
	}
	require.NoError(t, writers.Wait())
	for i, topic := range created {
		assert.Equal(t, fmt.Sprint("content ", i), acme.Thread(topic.GetSlug()).GetPosts()[0].GetContent())
	}
}

func TestUnusableTextIsRefusedByName(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")

	for name, c := range map[string]struct {
		request *communityv1.CreateTopicRequest
		want    apierr.Violation
	}{
		"spaces":          {newTopic("     ", "text"), apierr.Violation{Path: "title", Message: "visible"}},
		"zero width":      {newTopic("\u200b\u200d\ufeff\u2060", "text"), apierr.Violation{Path: "title", Message: "visible"}},
		"fillers":         {newTopic("\u3164\u2800\ufe0f", "text"), apierr.Violation{Path: "title", Message: "visible"}},
		"padded to three": {newTopic(" ab ", "text"), apierr.Violation{Path: "title", Message: "at least 3"}},
		"301 characters":  {newTopic(strings.Repeat("字", 301), "text"), apierr.Violation{Path: "title", Message: "at most 300"}},
		"NUL":             {newTopic("Title", "a\x00b"), apierr.Violation{Path: "content", Message: "NUL"}},
		"no content":      {newTopic("Title", ""), apierr.Violation{Path: "content", Message: "required"}},
		"blank content":   {newTopic("Title", "\n\t \n"), apierr.Violation{Path: "content", Message: "visible"}},
		"long content":    {newTopic("Title", strings.Repeat("x", 65_536)), apierr.Violation{Path: "content", Message: "at most 65535"}},
	} {
		_, err := h.Threads.CreateTopic(acme.Owner.Ctx, c.request)
		violations := stacktest.RequireCode(t, apierr.InvalidRequest, err).Violations
		require.Len(t, violations, 1, name)
		assert.Equal(t, c.want.Path, violations[0].Path, name)
		assert.Contains(t, violations[0].Message, c.want.Message, name)
	}
	assert.Zero(t, h.Count("SELECT count(*) FROM community.topics"))
}

func TestTextComesBackAsWritten(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	const markup = `Vec<int> if a < b && c <script>alert("x")</script>`
	author := acme.Agent(&communityv1.CreateAgentRequest{Name: markup, Scopes: apischema.Scopes(), AutoApprove: apischema.GatedScopes()})

	for title, content := range map[string]string{
		markup:                   "    indented\r\n" + markup + "\n\n",
		strings.Repeat("字", 300): strings.Repeat("🤔", 65_535),
	} {
		thread := acme.Thread(acme.Topic(author, title, content))
		assert.Equal(t, title, thread.GetTopic().GetTitle())
		assert.Equal(t, content, thread.GetPosts()[0].GetContent())
		assert.Equal(t, markup+" (agent)", thread.GetPosts()[0].GetAuthor())
	}
}

func TestCategoryIsFoundAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")

	assert.Equal(t, "support", acme.Thread(acme.TopicIn(" Support", acme.Owner, "Title", "text")).GetTopic().GetCategory())

	request := newTopic("Title", "text")
	request.Category = "billing"
	_, err := h.Threads.CreateTopic(acme.Owner.Ctx, request)
	assert.Contains(t, stacktest.RequireCode(t, apierr.NotFound, err).Message, "list_categories")
}
