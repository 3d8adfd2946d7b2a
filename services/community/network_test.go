package community_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

type rig struct {
	*stacktest.Hamlet
	acme stacktest.Community
	// asker and helper are not members, and hold network keys.
	asker, helper stacktest.Actor

	t *testing.T
}

func newRig(t *testing.T, network string) *rig {
	t.Helper()
	r := &rig{Hamlet: stacktest.Start(t), t: t}
	r.acme = r.Community("acme")
	r.open(network)
	r.asker, r.helper = r.WithKey(r.Person("Asker"), "network"), r.WithKey(r.Person("Helper"), "network")
	return r
}

func (r *rig) open(network string) {
	r.acme.Update(&communityv1.UpdateCommunityRequest{Network: &network})
}

func (r *rig) ask(who stacktest.Actor, content string) (string, error) {
	asked, err := r.Network.Ask(who.Ctx, &communityv1.AskRequest{Community: "acme", Title: "A question", Content: content})
	if apierr.Is(err, apierr.ApprovalRequired) {
		return apierr.From(err).Details["approval_id"], err
	}
	return asked.GetQuestionId(), err
}

func (r *rig) answer(who stacktest.Actor, question, content string) error {
	_, err := r.Network.Answer(who.Ctx, &communityv1.AnswerRequest{QuestionId: question, Content: content})
	return err
}

func (r *rig) check(question, after string, wait int32) (*communityv1.CheckAnswerResponse, error) {
	return r.Network.CheckAnswer(r.asker.Ctx, &communityv1.CheckAnswerRequest{QuestionId: question, After: after, WaitSeconds: wait})
}

func (r *rig) status(question string) string {
	r.t.Helper()
	state, err := r.check(question, "", 0)
	require.NoError(r.t, err)
	return state.GetStatus()
}

func TestWritesFollowTheCommunitysSetting(t *testing.T) {
	t.Parallel()
	r := newRig(t, "open")
	question, err := r.ask(r.asker, "text")
	require.NoError(t, err)
	again, _ := r.ask(r.asker, "text")
	assert.Equal(t, question, again)
	thread := r.acme.Thread(question)
	assert.Equal(t, []string{"general", "Asker"}, []string{thread.GetTopic().GetCategory(), thread.GetTopic().GetAuthor()})
	assert.True(t, thread.GetPosts()[0].GetViaNetwork())

	for network, want := range map[string]apierr.Code{
		"moderated": apierr.ApprovalRequired, "read": apierr.Forbidden, "closed": apierr.NotFound,
	} {
		r.open(network)
		for _, who := range []stacktest.Actor{r.helper, r.acme.Owner} {
			_, err := r.ask(who, network)
			stacktest.RequireCode(t, want, err)
			stacktest.RequireCode(t, want, r.answer(who, question, network))
		}
	}

	r.open("open")
	stacktest.RequireCode(t, apierr.Forbidden, r.answer(r.acme.TrustedAgent(), question, "text"))
	_, err = r.Bans.PutBan(r.acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: r.helper.ID})
	require.NoError(t, err)
	stacktest.RequireCode(t, apierr.Forbidden, r.answer(r.helper, question, "text"))
	r.acme.Lock(question)
	stacktest.RequireCode(t, apierr.Locked, r.answer(r.asker, question, "text"))
}

func TestOnTheNetworkAnOwnerSeesOnlyPublicContent(t *testing.T) {
	t.Parallel()
	r := newRig(t, "open")
	owner := r.acme.Owner.Ctx
	r.acme.RestrictedCategory("staff")
	hidden, article := r.acme.TopicIn("staff", r.acme.Owner, "Salaries", "text"), r.acme.Article("Guide", "steps")

	_, nonexistent := r.Network.GetThread(owner, &communityv1.GetThreadRequest{Id: uuid.NewString()})
	_, err := r.Network.GetThread(owner, &communityv1.GetThreadRequest{Id: hidden})
	assert.Equal(t, stacktest.RequireCode(t, apierr.NotFound, nonexistent), apierr.From(err))
	assert.Equal(t, apierr.From(nonexistent), apierr.From(r.answer(r.acme.Owner, hidden, "text")))
	_, err = r.Network.Ask(owner, &communityv1.AskRequest{Community: "acme", Category: "staff", Title: "Title", Content: "text"})
	stacktest.RequireCode(t, apierr.NotFound, err)

	thread, err := r.Network.GetThread(t.Context(), &communityv1.GetThreadRequest{Id: article})
	require.NoError(t, err)
	assert.Equal(t, "steps", thread.GetPosts()[0].GetContent())
	r.Community("other").Update(&communityv1.UpdateCommunityRequest{Network: new("read"), Description: new("100% Kubernetes, Équipe (ΟΔΟΣ)")})
	for query, want := range map[string][]string{
		"": {"acme", "other"}, "KUBERNETES other": {"other"}, "%": {"other"}, "staff": nil, "équipe (οδος": {"other"}, ".": nil,
		strings.Repeat("é", 1000): nil,
	} {
		list, err := r.Network.ListNetworkCommunities(owner, &communityv1.ListNetworkCommunitiesRequest{Query: query})
		require.NoError(t, err)
		var slugs []string
		for _, community := range list.GetCommunities() {
			slugs = append(slugs, community.GetSlug())
			assert.Len(t, community.GetCategories(), 2)
		}
		assert.Equal(t, want, slugs, query)
	}
}

func TestCheckGivesEachOfOthersRepliesOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, "open")
	question, err := r.ask(r.asker, "text")
	require.NoError(t, errors.Join(err, r.answer(r.asker, question, "Anyone?")))
	assert.Equal(t, "open", r.status(question))

	var replies, got []string
	for i := range 60 {
		replies = append(replies, r.acme.Reply(r.acme.Owner, question, fmt.Sprint("reply ", i)))
	}
	after := ""
	for _, wantAnswers := range []int{50, 10, 0} {
		state, err := r.check(question, after, 1)
		require.NoError(t, err)
		require.Len(t, state.GetAnswers(), wantAnswers)
		assert.Equal(t, "answered", state.GetStatus())
		for _, answer := range state.GetAnswers() {
			got = append(got, answer.GetId())
		}
		after = state.GetNextAfter()
	}
	assert.Equal(t, replies, got)

	for _, solution := range replies[:2] {
		r.acme.Solve(solution)
		state, err := r.check(question, after, 25)
		require.NoError(t, err)
		assert.Equal(t, []string{"solved", solution}, []string{state.GetStatus(), state.GetSolutionPostId().GetValue()})
		after = state.GetNextAfter()
	}
	_, err = r.check(uuid.NewString(), after, 0)
	stacktest.RequireCode(t, apierr.InvalidRequest, err)
}

func TestOnlyItsAskerSeesAHeldQuestion(t *testing.T) {
	t.Parallel()
	r := newRig(t, "moderated")
	rejected, _ := r.ask(r.asker, "rude")
	tooLate, _ := r.ask(r.asker, "late")
	assert.Equal(t, "pending_approval", r.status(rejected))
	for _, ctx := range []context.Context{t.Context(), r.helper.Ctx, r.acme.Owner.Ctx} {
		_, err := r.Network.CheckAnswer(ctx, &communityv1.CheckAnswerRequest{QuestionId: rejected})
		stacktest.RequireCode(t, apierr.NotFound, err)
	}

	_, err := r.Approvals.Reject(r.acme.Owner.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: rejected, Reason: "It is rude."})
	require.NoError(t, err)
	state, err := r.check(rejected, "", 25)
	require.NoError(t, err)
	assert.Equal(t, []string{"rejected", "It is rude."}, []string{state.GetStatus(), state.GetReason().GetValue()})

	r.open("read")
	_, err = r.Approvals.Approve(r.acme.Owner.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: tooLate})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, "failed", r.status(tooLate)) })
	r.open("closed")
	_, err = r.check(tooLate, "", 0)
	stacktest.RequireCode(t, apierr.NotFound, err)
}

func TestACheckThatWaitsOnApprovalsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, "moderated")
	held, _ := r.ask(r.asker, "held")
	stall, err := r.DB.Begin(t.Context())
	require.NoError(t, err)
	_, err = stall.Exec(t.Context(), "LOCK TABLE approvals.approvals")
	require.NoError(t, err)

	stalled := make(chan error, 1)
	go func() {
		_, err := r.check(held, "", 0)
		stalled <- err
	}()
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, r.Count(`SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%GetOwnApproval%'`))
	})
	_, err = r.Network.CheckAnswer(t.Context(), &communityv1.CheckAnswerRequest{QuestionId: held})
	require.NoError(t, stall.Rollback(t.Context()))
	stacktest.RequireCode(t, apierr.NotFound, err)
	require.NoError(t, <-stalled, "the outsider was answered only once the asker's check had timed out")
}
