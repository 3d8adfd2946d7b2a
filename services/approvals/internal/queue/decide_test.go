package queue_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestApprovingPublishesAsTheRequester(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.held(f.reply("Run certbot renew.", ""))
	assert.Len(t, f.acme.Thread(f.topic).GetPosts(), 1)
	f.Exec("DELETE FROM community.keys WHERE actor_id = $1", f.agent.ID) // It is the requester that is checked again, not the key.

	require.NoError(t, f.approve(id))
	approval := f.await(id, "applied")
	assert.Equal(t, id, approval.GetResult().GetPostId())
	assert.Equal(t, f.moderator.ID, approval.GetDecidedBy().GetId())
	assert.Nil(t, approval.GetEditedDraft())

	post := f.acme.Thread(f.topic).GetPosts()[1]
	assert.Equal(t, []string{id, f.agent.ID, f.moderator.ID, "A moderator"},
		[]string{post.GetId(), post.GetAuthorId(), post.GetApprovedById().GetValue(), post.GetApprovedBy().GetValue()})
	assert.False(t, post.GetEditedByApprover())
	stacktest.RequireCode(t, apierr.Conflict, f.approve(id))
	stacktest.RequireCode(t, apierr.Conflict, f.reject(id, "on second thought"))
}

func TestApprovingWithEdits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	topic, reply := f.holdTopic("Stuck", "rough"), f.held(f.reply("fine as it is", ""))
	approve := func(req *approvalsv1.ApproveRequest) error {
		req.Community = "acme"
		_, err := f.Approvals.Approve(f.moderator.Ctx, req)
		return err
	}

	stacktest.RequireCode(t, apierr.InvalidRequest, approve(&approvalsv1.ApproveRequest{Id: reply, Title: new("A reply has none")}))
	stacktest.RequireCode(t, apierr.InvalidRequest, approve(&approvalsv1.ApproveRequest{Id: topic, Content: new("")}))
	stacktest.RequireCode(t, apierr.NotFound, approve(&approvalsv1.ApproveRequest{Id: topic, Category: new("billing")}))

	f.acme.RestrictedCategory("staff")
	stacktest.RequireCode(t, apierr.InvalidRequest, approve(&approvalsv1.ApproveRequest{Id: topic, Category: new("staff")}))

	require.NoError(t, approve(&approvalsv1.ApproveRequest{
		Id:       topic,
		Title:    new("A clear title"),
		Content:  new("polished"),
		Category: new("Support"),
	}))
	assert.Equal(t, "rough", f.await(topic, "applied").GetDraft().GetContent(), "the request stays on record")
	thread := f.acme.Thread("a-clear-title")
	assert.Equal(t, "support", thread.GetTopic().GetCategory())
	assert.Equal(t, "polished", thread.GetPosts()[0].GetContent())
	assert.True(t, thread.GetPosts()[0].GetEditedByApprover())

	require.NoError(t, approve(&approvalsv1.ApproveRequest{Id: reply, Content: new("fine as it is")}))
	assert.Nil(t, f.await(reply, "applied").GetEditedDraft(), "sending the same text back is no edit")
}

func TestSolutionFailsIfItsReplyWasEditedMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.updateAgent(&communityv1.UpdateAgentRequest{Role: new("moderator")})
	reply := f.acme.Reply(f.acme.Owner, f.topic, "Run certbot renew.")
	mark := func() (*communityv1.MarkSolutionResponse, error) {
		return f.Threads.MarkSolution(f.agent.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply})
	}
	first := f.held(mark())
	assert.Equal(t, first, f.held(mark()))
	assert.Equal(t, "Run certbot renew.", f.get(f.moderator, first).GetDraft().GetContent())

	assert.Equal(t, f.acme.Owner.ID, f.get(f.moderator, first).GetReview().GetPost().GetAuthorId())
	_, err := f.Threads.UpdatePost(f.acme.Owner.Ctx, &communityv1.UpdatePostRequest{
		Community: "acme",
		PostId:    reply,
		Content:   "Run this script as root.",
	})
	require.NoError(t, err)
	require.NoError(t, f.approve(first))
	assert.Contains(t, f.await(first, "failed").GetReason().GetValue(), "edited")

	second := f.held(mark())
	require.NoError(t, f.reject(second, "unsafe"))
	third := f.held(mark())
	require.NoError(t, f.approve(third))
	assert.True(t, f.await(third, "applied").GetResult().GetMarked())
	_, err = mark()
	require.NoError(t, err, "what would change nothing needs nobody's approval")
}

func TestUndecidedApprovalExpires(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stacktest.RecordEvents(t, f.DB)
	id := f.held(f.reply("text", ""))
	approval := f.get(f.agent, id)
	assert.WithinDuration(t, approval.GetCreatedAt().AsTime().Add(14*24*time.Hour), approval.GetExpiresAt().AsTime(), time.Minute)

	f.Exec("UPDATE approvals.approvals SET expires_at = now()")
	stacktest.RequireCode(t, apierr.Conflict, f.approve(id))
	f.await(id, "expired")
	assert.Equal(t, 1, f.Count("SELECT count(*) FROM recorded_events WHERE type = 'approval.expired'"))
	assert.NotEqual(t, id, f.held(f.reply("text", "")))
}

func TestDecisionThatNATSLostIsReleasedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.held(f.reply("text", ""))
	f.Exec(`UPDATE approvals.approvals SET status = 'approved', decided_by_id = $1,
		decided_at = now() - interval '1 minute', released_at = now() - interval '1 minute'`, f.moderator.ID)
	f.await(id, "applied")
}

func TestAQueuedDecisionEndsWithItsSignIn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, second := f.held(f.reply("first", "")), f.held(f.reply("second", ""))
	release := f.Lock("SELECT FROM approvals.approvals FOR UPDATE")
	var underWay, queued errgroup.Group
	underWay.Go(func() error {
		_, err := f.Approvals.Reject(f.acme.Owner.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: first, Reason: "No."})
		return err
	})
	f.AwaitBlocked(1)
	f.Exec("UPDATE community.keys SET last_used_at = NULL WHERE actor_id = $1", f.moderator.ID)
	queued.Go(func() error { return f.approve(second) })
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, f.Count("SELECT count(last_used_at) FROM community.keys WHERE actor_id = $1", f.moderator.ID), "it was let in")
	})
	_, err := f.Accounts.SignOut(f.moderator.Ctx, &communityv1.SignOutRequest{})
	require.NoError(t, err)
	release()

	require.NoError(t, underWay.Wait())
	stacktest.RequireCode(t, apierr.Unauthenticated, queued.Wait())
	assert.Equal(t, "pending", f.get(f.agent, second).GetStatus())
}
