package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestQueueIsListedByStatusAndRequester(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first := d.agent
	a, b, c := d.held(d.reply("a", "")), d.held(d.reply("b", "")), d.held(d.reply("c", ""))
	d.agent = d.acme.GatedAgent()
	other := d.held(d.reply("a", ""))
	require.NoError(t, d.reject(b, "no"))
	list := func(who stacktest.Actor, status, requester string) (ids []string) {
		req := &approvalsv1.ListApprovalsRequest{Community: "acme", Status: status, RequesterId: requester, Limit: new(int32(2))}
		for more := true; more; more = req.GetCursor() != "" {
			page, err := d.Approvals.ListApprovals(who.Ctx, req)
			require.NoError(t, err)
			for _, approval := range page.GetApprovals() {
				ids = append(ids, approval.GetId())
			}
			req.Cursor = page.GetNextCursor().GetValue()
		}
		return ids
	}

	assert.Equal(t, []string{a, c, other}, list(d.moderator, "pending", ""))
	assert.Equal(t, []string{other, c, b, a}, list(d.moderator, "", ""))
	assert.Equal(t, []string{b}, list(d.moderator, "rejected", first.ID))
	assert.Equal(t, []string{a, c}, list(first, "pending", first.ID))
}

func TestOnlyItsRequesterAndModeratorsSeeAnApproval(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	id := d.held(d.reply("text", ""))
	assert.Nil(t, d.get(d.agent, id).GetReview())

	moderatorAgent := d.acme.Agent(&communityv1.CreateAgentRequest{Role: "moderator", Scopes: stacktest.AllScopes})
	for _, outsider := range []stacktest.Actor{moderatorAgent, d.acme.Member("member"), d.WithKey(d.moderator, "network")} {
		_, err := d.Approvals.GetApproval(outsider.Ctx, &approvalsv1.GetApprovalRequest{Community: "acme", Id: id})
		stacktest.RequireCode(t, apierr.NotFound, err)
		_, err = d.Approvals.ListApprovals(outsider.Ctx, &approvalsv1.ListApprovalsRequest{Community: "acme", RequesterId: d.agent.ID})
		stacktest.RequireCode(t, apierr.Forbidden, err)
	}
	_, err := d.Approvals.GetApproval(d.Community("other").Owner.Ctx, &approvalsv1.GetApprovalRequest{Community: "other", Id: id})
	stacktest.RequireCode(t, apierr.NotFound, err)
}

func TestReviewHasAllThatADecisionNeeds(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	require.NoError(t, d.approve(d.held(d.reply("good", ""))))
	require.NoError(t, d.reject(d.held(d.reply("bad", "")), "no"))
	reply, topic := d.held(d.reply("Use ACME.", "")), d.holdTopic("Renewing a TLS certificate", "How?")
	d.acme.AwaitIndex()

	review := d.get(d.moderator, reply).GetReview()
	assert.Equal(t, "Ours expires on Friday.", review.GetThread().GetPosts()[0].GetContent())
	assert.Equal(t, []int32{1, 1, 2}, []int32{review.GetRecord().GetApproved(), review.GetRecord().GetRejected(), review.GetRecord().GetPending()})
	assert.Equal(t, d.topic, d.get(d.moderator, topic).GetReview().GetDuplicates().GetAnswers()[0].GetTopicId().GetValue())

	assert.Empty(t, d.get(d.moderator, d.holdTopic("Banana bread for a Friday", "Any recipe?")).GetReview().GetDuplicates().GetAnswers())

	d.Stop(component.Search)
	withoutSearch := d.get(d.moderator, topic).GetReview()
	assert.Nil(t, withoutSearch.GetDuplicates())
	assert.NotNil(t, withoutSearch.GetRecord())
}
