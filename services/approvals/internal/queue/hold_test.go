package queue_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestBadCallFailsAtOnceAndIsNotQueued(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	reply := f.acme.Reply(f.acme.Owner, f.topic, "text")
	f.acme.Lock(f.topic)

	_, err := f.reply("text", "")
	stacktest.RequireCode(t, apierr.Locked, err)
	_, err = f.Threads.CreateTopic(f.agent.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme",
		Category:  "billing",
		Title:     "Title",
		Content:   "text",
	})
	stacktest.RequireCode(t, apierr.NotFound, err)
	_, err = f.Threads.MarkSolution(f.agent.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply})
	stacktest.RequireCode(t, apierr.Forbidden, err)
	assert.Zero(t, f.Count("SELECT count(*) FROM approvals.approvals"))
}

func TestAutoApproveIsForEachScope(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.updateAgent(&communityv1.UpdateAgentRequest{AutoApprove: []string{"reply:create"}})
	_, err := f.reply("text", "")
	require.NoError(t, err)
	assert.Nil(t, f.acme.Thread(f.topic).GetPosts()[1].GetApprovedBy())
	f.holdTopic("A question", "text")
}

func TestTheSameWriteAtOnceMakesOneApproval(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stacktest.RecordEvents(t, f.DB)
	ids := make([]string, 10)
	var writers sync.WaitGroup
	for i := range ids {
		writers.Go(func() {
			_, err := f.reply("the same", "")
			ids[i] = apierr.From(err).Details["approval_id"]
		})
	}
	writers.Wait()
	assert.Equal(t, []string{f.held(f.reply("the same", ""))}, slices.Compact(ids))
	assert.Equal(t, 1, f.Count("SELECT count(*) FROM recorded_events WHERE type = 'approval.requested'"))
}

func TestRepeatFollowsItsApproval(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	approved, rejected, failed := f.held(f.reply("good", "")), f.held(f.reply("bad", "")), f.held(f.reply("late", ""))
	require.NoError(t, f.reject(rejected, "It is rude."))
	f.updateAgent(&communityv1.UpdateAgentRequest{Disabled: new(true)})
	require.NoError(t, f.approve(failed))
	f.await(failed, "failed")
	f.updateAgent(&communityv1.UpdateAgentRequest{Disabled: new(false)})
	assert.NotEqual(t, failed, f.held(f.reply("late", "")))

	f.updateAgent(&communityv1.UpdateAgentRequest{AutoApprove: apischema.GatedScopes()})
	assert.Equal(t, approved, f.held(f.reply("good", "")), "gaining auto_approve does not jump the queue")
	require.NoError(t, f.approve(approved))
	f.await(approved, "applied")

	age := func(by string) {
		f.Exec("UPDATE community.receipts SET created_at = created_at - $1::interval", by)
		f.Exec("UPDATE approvals.approvals SET decided_at = decided_at - $1::interval", by)
	}
	age("23 hours")
	repeat, err := f.reply("good", "")
	require.NoError(t, err)
	assert.Equal(t, approved, repeat.GetPostId())
	assert.True(t, repeat.GetReplayed())
	_, err = f.reply("bad", "")
	assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, "It is rude.")

	age("2 hours")
	for _, content := range []string{"good", "bad"} {
		fresh, err := f.reply(content, "")
		require.NoError(t, err)
		assert.False(t, fresh.GetReplayed())
	}
}

func TestIdempotencyKeyHoldsForAHeldWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.held(f.reply("text", "one"))
	assert.Equal(t, first, f.held(f.reply("text", "one")))
	assert.NotEqual(t, first, f.held(f.reply("text", "two")))
	_, err := f.reply("other text", "one")
	stacktest.RequireCode(t, apierr.Conflict, err)
}

func TestOneKeyWithDifferentContentAtOnceIsHeldOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const rounds = 10
	for round := range rounds {
		var writers sync.WaitGroup
		for i := range 4 {
			writers.Go(func() {
				_, err := f.reply(fmt.Sprint("text ", i), fmt.Sprint("key ", round))
				assert.Contains(t, []apierr.Code{apierr.ApprovalRequired, apierr.Conflict}, apierr.From(err).Code)
			})
		}
		writers.Wait()
	}
	assert.Equal(t, rounds, f.Count("SELECT count(*) FROM approvals.approvals"))
}

func TestLoadARequesterHasAtMost200Pending(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var last string
	for i := range 200 {
		last = f.held(f.reply(fmt.Sprint("reply ", i), ""))
	}
	_, err := f.reply("one too many", "a key")
	assert.Positive(t, stacktest.RequireCode(t, apierr.RateLimited, err).RetryAfter)
	assert.Equal(t, last, f.held(f.reply("reply 199", "")))

	require.NoError(t, f.reject(last, "enough"))
	f.held(f.reply("a refused call does not use up its key", "a key"))
}
