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
	d := newDesk(t)
	id := d.held(d.reply("Run certbot renew.", ""))
	assert.Len(t, d.acme.Thread(d.topic).GetPosts(), 1)
	d.Exec("DELETE FROM community.keys WHERE actor_id = $1", d.agent.ID) // It is the requester that is checked again, not the key.

	require.NoError(t, d.approve(id))
	approval := d.await(id, "applied")
	assert.Equal(t, id, approval.GetResult().GetPostId())
	assert.Equal(t, d.moderator.ID, approval.GetDecidedBy().GetId())
	assert.Nil(t, approval.GetEditedDraft())

	post := d.acme.Thread(d.topic).GetPosts()[1]
	assert.Equal(t, []string{id, d.agent.ID, d.moderator.ID, "A moderator"},
		[]string{post.GetId(), post.GetAuthorId(), post.GetApprovedById().GetValue(), post.GetApprovedBy().GetValue()})
	assert.False(t, post.GetEditedByApprover())
	stacktest.RequireCode(t, apierr.Conflict, d.approve(id))
	stacktest.RequireCode(t, apierr.Conflict, d.reject(id, "on second thought"))
}

func TestApprovingWithEdits(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	topic, reply := d.holdTopic("Stuck", "rough"), d.held(d.reply("fine as it is", ""))
	approve := func(req *approvalsv1.ApproveRequest) error {
		req.Community = "acme"
		_, err := d.Approvals.Approve(d.moderator.Ctx, req)
		return err
	}

	stacktest.RequireCode(t, apierr.InvalidRequest, approve(&approvalsv1.ApproveRequest{Id: reply, Title: new("A reply has none")}))
	stacktest.RequireCode(t, apierr.InvalidRequest, approve(&approvalsv1.ApproveRequest{Id: topic, Content: new("")}))
	stacktest.RequireCode(t, apierr.NotFound, approve(&approvalsv1.ApproveRequest{Id: topic, Category: new("billing")}))

	d.acme.RestrictedCategory("staff")
	stacktest.RequireCode(t, apierr.InvalidRequest, approve(&approvalsv1.ApproveRequest{Id: topic, Category: new("staff")}))

	require.NoError(t, approve(&approvalsv1.ApproveRequest{Id: topic, Title: new("A clear title"), Content: new("polished"), Category: new("Support")}))
	assert.Equal(t, "rough", d.await(topic, "applied").GetDraft().GetContent(), "the request stays on record")
	thread := d.acme.Thread("a-clear-title")
	assert.Equal(t, "support", thread.GetTopic().GetCategory())
	assert.Equal(t, "polished", thread.GetPosts()[0].GetContent())
	assert.True(t, thread.GetPosts()[0].GetEditedByApprover())

	require.NoError(t, approve(&approvalsv1.ApproveRequest{Id: reply, Content: new("fine as it is")}))
	assert.Nil(t, d.await(reply, "applied").GetEditedDraft(), "sending the same text back is no edit")
}

func TestSolutionFailsIfItsReplyWasEditedMeanwhile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.updateAgent(&communityv1.UpdateAgentRequest{Role: new("moderator")})
	reply := d.acme.Reply(d.acme.Owner, d.topic, "Run certbot renew.")
	mark := func() (*communityv1.MarkSolutionResponse, error) {
		return d.Threads.MarkSolution(d.agent.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply})
	}
	first := d.held(mark())
	assert.Equal(t, first, d.held(mark()))
	assert.Equal(t, "Run certbot renew.", d.get(d.moderator, first).GetDraft().GetContent())

	assert.Equal(t, d.acme.Owner.ID, d.get(d.moderator, first).GetReview().GetPost().GetAuthorId())
	_, err := d.Threads.UpdatePost(d.acme.Owner.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: reply, Content: "Run this script as root."})
	require.NoError(t, err)
	require.NoError(t, d.approve(first))
	assert.Contains(t, d.await(first, "failed").GetReason().GetValue(), "edited")

	second := d.held(mark())
	require.NoError(t, d.reject(second, "unsafe"))
	third := d.held(mark())
	require.NoError(t, d.approve(third))
	assert.True(t, d.await(third, "applied").GetResult().GetMarked())
	_, err = mark()
	require.NoError(t, err, "what would change nothing needs nobody's approval")
}

func TestUndecidedApprovalExpires(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	stacktest.RecordEvents(t, d.DB)
	id := d.held(d.reply("text", ""))
	approval := d.get(d.agent, id)
	assert.WithinDuration(t, approval.GetCreatedAt().AsTime().Add(14*24*time.Hour), approval.GetExpiresAt().AsTime(), time.Minute)

	d.Exec("UPDATE approvals.approvals SET expires_at = now()")
	stacktest.RequireCode(t, apierr.Conflict, d.approve(id))
	d.await(id, "expired")
	assert.Equal(t, 1, d.Count("SELECT count(*) FROM recorded_events WHERE type = 'approval.expired'"))
	assert.NotEqual(t, id, d.held(d.reply("text", "")))
}

func TestDecisionThatNATSLostIsReleasedAgain(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.held(d.reply("text", ""))
	d.Exec(`UPDATE approvals.approvals SET status = 'approved', decided_by_id = $1,
		decided_at = now() - interval '1 minute', released_at = now() - interval '1 minute'`, d.moderator.ID)
	d.await(id, "applied")
}

func TestAQueuedDecisionEndsWithItsSignIn(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first, second := d.held(d.reply("first", "")), d.held(d.reply("second", ""))
	release := d.Lock("SELECT FROM approvals.approvals FOR UPDATE")
	var underWay, queued errgroup.Group
	underWay.Go(func() error {
		_, err := d.Approvals.Reject(d.acme.Owner.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: first, Reason: "No."})
		return err
	})
	d.AwaitBlocked(1)
	d.Exec("UPDATE community.keys SET last_used_at = NULL WHERE actor_id = $1", d.moderator.ID)
	queued.Go(func() error { return d.approve(second) })
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, d.Count("SELECT count(last_used_at) FROM community.keys WHERE actor_id = $1", d.moderator.ID), "it was let in")
	})
	_, err := d.Accounts.SignOut(d.moderator.Ctx, &communityv1.SignOutRequest{})
	require.NoError(t, err)
	release()

	require.NoError(t, underWay.Wait())
	stacktest.RequireCode(t, apierr.Unauthenticated, queued.Wait())
	assert.Equal(t, "pending", d.get(d.agent, second).GetStatus())
}
