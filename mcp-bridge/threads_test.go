package mcpbridge_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLoadALongThreadComesInBoundedPagesThatHaveTheSolution(t *testing.T) {
	t.Parallel()
	const maxChars = 20_000
	w := newWorld(t)
	replies := []string{w.reply}
	for len(replies) < 500 {
		replies = append(replies, w.community.Reply(w.agent, w.topic, fmt.Sprint(len(replies), strings.Repeat(" é", 50))))
	}
	solution := replies[479]
	w.community.Solve(solution)

	var others []string
	for cursor, pages := any(""), 0; cursor != nil; pages++ {
		require.Less(t, pages, 20)
		page := w.must(t, "get_topic", encode(t, object{"topic_id": w.topic, "max_chars": maxChars, "cursor": cursor}))
		var ids []string
		chars := 0
		for _, post := range parse[struct {
			Posts []struct{ ID, Content string }
		}](t, []byte(encode(t, page))).Posts {
			ids, chars = append(ids, post.ID), chars+len([]rune(post.Content))
			if post.ID != w.topic && post.ID != solution {
				others = append(others, post.ID)
			}
		}
		assert.LessOrEqual(t, chars, maxChars)
		assert.Equal(t, w.topic, ids[0])
		assert.Contains(t, ids, solution)
		cursor = page["next_cursor"]
	}
	assert.Equal(t, append(replies[:479], replies[480:]...), others)
}

func TestTheSameWriteMakesOnePost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for tool, id := range map[string]string{"create_topic": "topic_id", "create_reply": "post_id"} {
		arguments := encode(t, w.arguments(tool, nil))
		results := make([]object, 8)
		var atOnce sync.WaitGroup
		for i := range results {
			atOnce.Go(func() { results[i] = w.must(t, tool, arguments) })
		}
		atOnce.Wait()
		inTurn := w.must(t, tool, arguments)
		assert.Equal(t, true, inTurn["replayed"], tool)

		fresh := 0
		for _, result := range results {
			assert.Equal(t, inTurn[id], result[id], tool)
			if result["replayed"] == false {
				fresh++
			}
		}
		assert.Equal(t, 1, fresh, tool)
	}
	assert.Equal(t, 2, w.Count("SELECT count(*) FROM community.topics"))
	assert.EqualValues(t, 2, w.community.Thread(w.topic).GetTopic().GetReplyCount())
}
