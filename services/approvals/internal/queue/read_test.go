package queue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/api/apischema"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func TestQueueIsListedByStatusAndRequester(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.agent
	a, b, c := f.held(f.reply("a", "")), f.held(f.reply("b", "")), f.held(f.reply("c", ""))
	f.agent = f.acme.GatedAgent()
	other := f.held(f.reply("a", ""))
	require.NoError(t, f.reject(b, "no"))
	list := func(who stacktest.Actor, status, requester string) (ids []string) {
		req := &approvalsv1.ListApprovalsRequest{Community: "acme", Status: status, RequesterId: requester, Limit: new(int32(2))}
		for more := true; more; more = req.GetCursor() != "" {
			page, err := f.Approvals.ListApprovals(who.Ctx, req)
			require.NoError(t, err)
			for _, approval := range page.GetApprovals() {
				ids = append(ids, approval.GetId())
			}
			req.Cursor = page.GetNextCursor().GetValue()
		}
		return ids
	}

	assert.Equal(t, []string{a, c, other}, list(f.moderator, "pending", ""))
	assert.Equal(t, []string{other, c, b, a}, list(f.moderator, "", ""))
	assert.Equal(t, []string{b}, list(f.moderator, "rejected", first.ID))
	assert.Equal(t, []string{a, c}, list(first, "pending", first.ID))
}

func TestOnlyItsRequesterAndModeratorsSeeAnApproval(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.held(f.reply("text", ""))
	assert.Nil(t, f.get(f.agent, id).GetReview())

	moderatorAgent := f.acme.Agent(&communityv1.CreateAgentRequest{Role: "moderator", Scopes: apischema.Scopes()})
	for _, outsider := range []stacktest.Actor{moderatorAgent, f.acme.Member("member"), f.WithKey(f.moderator, "network")} {
		_, err := f.Approvals.GetApproval(outsider.Ctx, &approvalsv1.GetApprovalRequest{Community: "acme", Id: id})
		stacktest.RequireCode(t, apierr.NotFound, err)
		_, err = f.Approvals.ListApprovals(outsider.Ctx, &approvalsv1.ListApprovalsRequest{Community: "acme", RequesterId: f.agent.ID})
		stacktest.RequireCode(t, apierr.Forbidden, err)
	}
	_, err := f.Approvals.GetApproval(f.Community("other").Owner.Ctx, &approvalsv1.GetApprovalRequest{Community: "other", Id: id})
	stacktest.RequireCode(t, apierr.NotFound, err)
}

func TestReviewHasAllThatADecisionNeeds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	require.NoError(t, f.approve(f.held(f.reply("good", ""))))
	require.NoError(t, f.reject(f.held(f.reply("bad", "")), "no"))
	reply, topic := f.held(f.reply("Use ACME.", "")), f.holdTopic("Renewing a TLS certificate", "How?")
	f.acme.AwaitIndex()

	review := f.get(f.moderator, reply).GetReview()
	assert.Equal(t, "Ours expires on Friday.", review.GetThread().GetPosts()[0].GetContent())
	assert.Equal(t, []int32{
		1,
		1,
		2,
	}, []int32{review.GetRecord().GetApproved(), review.GetRecord().GetRejected(), review.GetRecord().GetPending()})
	assert.Equal(t, f.topic, f.get(f.moderator, topic).GetReview().GetDuplicates().GetAnswers()[0].GetTopicId().GetValue())

	assert.Empty(t, f.get(f.moderator, f.holdTopic("Banana bread for a Friday", "Any recipe?")).GetReview().GetDuplicates().GetAnswers())

	f.Stop(component.Search)
	withoutSearch := f.get(f.moderator, topic).GetReview()
	assert.Nil(t, withoutSearch.GetDuplicates())
	assert.NotNil(t, withoutSearch.GetRecord())
}
