package community_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestTheSameWriteAtOnceMakesOnePost(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	topic := acme.Topic(acme.Owner, "A question", "text")

	var fresh atomic.Int32
	ids := make([]string, 10)
	var writers errgroup.Group
	for i := range ids {
		writers.Go(func() error {
			reply, err := h.Threads.CreateReply(acme.Owner.Ctx, &communityv1.CreateReplyRequest{
				Community: "acme", TopicId: []string{topic, "a-question"}[i%2], Content: "the same",
			})
			if ids[i] = reply.GetPostId(); !reply.GetReplayed() {
				fresh.Add(1)
			}
			return err
		})
	}
	require.NoError(t, writers.Wait())
	assert.Len(t, slices.Compact(ids), 1)
	assert.EqualValues(t, 1, fresh.Load())
	assert.EqualValues(t, 1, acme.Thread(topic).GetTopic().GetReplyCount())
}

func TestWhatCountsAsARetry(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	first := acme.Topic(acme.Owner, "A question", "text")

	assert.Equal(t, first, acme.Topic(acme.Owner, "A question ", "text"))
	assert.NotEqual(t, first, acme.Topic(acme.Owner, "A question", "other text"))
	assert.NotEqual(t, first, acme.TopicIn("support", acme.Owner, "A question", "text"))
	assert.NotEqual(t, first, acme.Topic(acme.Member("member"), "A question", "text"))

	h.Exec("UPDATE community.receipts SET created_at = created_at - interval '11 minutes'")
	assert.NotEqual(t, first, acme.Topic(acme.Owner, "A question", "text"))
}

func TestIdempotencyKeyDecidesForADay(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	create := func(key, content string) (string, error) {
		topic, err := h.Threads.CreateTopic(acme.Owner.Ctx, &communityv1.CreateTopicRequest{
			Community: "acme", Category: "general", Title: "A question", Content: content, IdempotencyKey: key,
		})
		return topic.GetTopicId(), err
	}
	first, err := create("one", "text")
	require.NoError(t, err)

	withOtherKey, err := create("two", "text")
	require.NoError(t, err)
	assert.NotEqual(t, first, withOtherKey)

	h.Exec("UPDATE community.receipts SET created_at = created_at - interval '23 hours'")
	again, err := create("one", "text")
	require.NoError(t, err)
	assert.Equal(t, first, again)
	_, err = create("one", "other text")
	stacktest.RequireCode(t, apierr.Conflict, err)

	h.Exec("UPDATE community.receipts SET created_at = created_at - interval '2 hours'")
	_, err = create("one", "other text")
	require.NoError(t, err)
}
