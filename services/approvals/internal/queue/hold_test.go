package queue_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestBadCallFailsAtOnceAndIsNotQueued(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	reply := d.acme.Reply(d.acme.Owner, d.topic, "text")
	d.acme.Lock(d.topic)

	_, err := d.reply("text", "")
	stacktest.RequireCode(t, apierr.Locked, err)
	_, err = d.Threads.CreateTopic(d.agent.Ctx, &communityv1.CreateTopicRequest{Community: "acme", Category: "billing", Title: "Title", Content: "text"})
	stacktest.RequireCode(t, apierr.NotFound, err)
	_, err = d.Threads.MarkSolution(d.agent.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply})
	stacktest.RequireCode(t, apierr.Forbidden, err)
	assert.Zero(t, d.Count("SELECT count(*) FROM approvals.approvals"))
}

func TestAutoApproveIsForEachScope(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.updateAgent(&communityv1.UpdateAgentRequest{AutoApprove: []string{"reply:create"}})
	_, err := d.reply("text", "")
	require.NoError(t, err)
	assert.Nil(t, d.acme.Thread(d.topic).GetPosts()[1].GetApprovedBy())
	d.holdTopic("A question", "text")
}

func TestTheSameWriteAtOnceMakesOneApproval(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	stacktest.RecordEvents(t, d.DB)
	ids := make([]string, 10)
	var writers sync.WaitGroup
	for i := range ids {
		writers.Go(func() {
			_, err := d.reply("the same", "")
			ids[i] = apierr.From(err).Details["approval_id"]
		})
	}
	writers.Wait()
	assert.Equal(t, []string{d.held(d.reply("the same", ""))}, slices.Compact(ids))
	assert.Equal(t, 1, d.Count("SELECT count(*) FROM recorded_events WHERE type = 'approval.requested'"))
}

func TestRepeatFollowsItsApproval(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	approved, rejected, failed := d.held(d.reply("good", "")), d.held(d.reply("bad", "")), d.held(d.reply("late", ""))
	require.NoError(t, d.reject(rejected, "It is rude."))
	d.updateAgent(&communityv1.UpdateAgentRequest{Disabled: new(true)})
	require.NoError(t, d.approve(failed))
	d.await(failed, "failed")
	d.updateAgent(&communityv1.UpdateAgentRequest{Disabled: new(false)})
	assert.NotEqual(t, failed, d.held(d.reply("late", "")))

	d.updateAgent(&communityv1.UpdateAgentRequest{AutoApprove: stacktest.GatedScopes})
	assert.Equal(t, approved, d.held(d.reply("good", "")), "gaining auto_approve does not jump the queue")
	require.NoError(t, d.approve(approved))
	d.await(approved, "applied")

	age := func(by string) {
		d.Exec("UPDATE community.receipts SET created_at = created_at - $1::interval", by)
		d.Exec("UPDATE approvals.approvals SET decided_at = decided_at - $1::interval", by)
	}
	age("23 hours")
	repeat, err := d.reply("good", "")
	require.NoError(t, err)
	assert.Equal(t, approved, repeat.GetPostId())
	assert.True(t, repeat.GetReplayed())
	_, err = d.reply("bad", "")
	assert.Contains(t, stacktest.RequireCode(t, apierr.Forbidden, err).Message, "It is rude.")

	age("2 hours")
	for _, content := range []string{"good", "bad"} {
		fresh, err := d.reply(content, "")
		require.NoError(t, err)
		assert.False(t, fresh.GetReplayed())
	}
}

func TestIdempotencyKeyHoldsForAHeldWrite(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.held(d.reply("text", "one"))
	assert.Equal(t, first, d.held(d.reply("text", "one")))
	assert.NotEqual(t, first, d.held(d.reply("text", "two")))
	_, err := d.reply("other text", "one")
	stacktest.RequireCode(t, apierr.Conflict, err)
}

func TestOneKeyWithDifferentContentAtOnceIsHeldOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const rounds = 10
	for round := range rounds {
		var writers sync.WaitGroup
		for i := range 4 {
			writers.Go(func() {
				_, err := d.reply(fmt.Sprint("text ", i), fmt.Sprint("key ", round))
				assert.Contains(t, []apierr.Code{apierr.ApprovalRequired, apierr.Conflict}, apierr.From(err).Code)
			})
		}
		writers.Wait()
	}
	assert.Equal(t, rounds, d.Count("SELECT count(*) FROM approvals.approvals"))
}

func TestLoadARequesterHasAtMost200Pending(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var last string
	for i := range 200 {
		last = d.held(d.reply(fmt.Sprint("reply ", i), ""))
	}
	_, err := d.reply("one too many", "a key")
	assert.Positive(t, stacktest.RequireCode(t, apierr.RateLimited, err).RetryAfter)
	assert.Equal(t, last, d.held(d.reply("reply 199", "")))

	require.NoError(t, d.reject(last, "enough"))
	d.held(d.reply("a refused call does not use up its key", "a key"))
}
