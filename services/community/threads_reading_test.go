package community_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestLoadLongThreadComesInPages(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	const postChars = 10 + 500 // Its content, and what its other fields count for.
	topic := acme.Topic(acme.Owner, "A long thread", "ten chars.")
	replies := make([]string, 500)
	for i := range replies {
		replies[i] = acme.Reply(acme.Owner, topic, fmt.Sprintf("réply %04d", i))
	}
	solution := replies[479]
	acme.Solve(solution)
	others := slices.Delete(slices.Clone(replies), 479, 480)

	linked, err := h.Threads.GetTopic(t.Context(), &communityv1.GetTopicRequest{
		Community: "acme", TopicId: topic, MaxChars: new(int32(1)), Cursor: replies[300],
	})
	require.NoError(t, err)
	assert.Equal(t, replies[300], linked.GetPosts()[1].GetId())

	for maxChars, wantPages := range map[int32]int{501 * postChars: 1, 501*postChars - 1: 2, 100 * postChars: 6, 1: 500} {
		request := &communityv1.GetTopicRequest{Community: "acme", TopicId: topic, MaxChars: &maxChars}
		var reached []string
		pages := 0
		for pages == 0 || request.GetCursor() != "" {
			page, err := h.Threads.GetTopic(t.Context(), request)
			require.NoError(t, err)
			pages++
			request.Cursor = page.GetNextCursor().GetValue()

			var ids []string
			for _, post := range page.GetPosts() {
				ids = append(ids, post.GetId())
			}
			require.Equal(t, topic, ids[0])
			require.Contains(t, ids, solution)
			require.True(t, slices.IsSorted(ids), "replies are in order")
			require.LessOrEqual(t, len(ids), max(3, int(maxChars)/postChars))
			reached = append(reached, slices.DeleteFunc(ids[1:], func(id string) bool { return id == solution })...)
		}
		assert.Equal(t, others, reached, "max_chars %d", maxChars)
		assert.Equal(t, wantPages, pages, "max_chars %d", maxChars)
	}
}

func TestForeignCursorIsRefused(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	one, other := acme.Topic(acme.Owner, "One", "text"), acme.Topic(acme.Owner, "Other", "text")
	acme.Reply(acme.Owner, one, "reply")
	page, err := h.Threads.GetTopic(t.Context(), &communityv1.GetTopicRequest{Community: "acme", TopicId: one, MaxChars: new(int32(1))})
	require.NoError(t, err)

	for _, cursor := range []string{page.GetNextCursor().GetValue(), "page-2"} {
		_, err := h.Threads.GetTopic(t.Context(), &communityv1.GetTopicRequest{Community: "acme", TopicId: other, Cursor: cursor})
		assert.Equal(t, "cursor", stacktest.RequireCode(t, apierr.InvalidRequest, err).Violations[0].Path)
	}
}
