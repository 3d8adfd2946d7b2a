package community_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
)

func categoriesSeenBy(t *testing.T, h *stacktest.Hamlet, actor stacktest.Actor) (slugs []string) {
	t.Helper()
	list, err := h.Communities.ListCategories(actor.Ctx, &communityv1.ListCategoriesRequest{Community: "acme"})
	require.NoError(t, err)
	for _, category := range list.GetCategories() {
		slugs = append(slugs, category.GetSlug())
	}
	return slugs
}

func TestPersonalAgents(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	approve := func(approver stacktest.Actor, id string) error {
		_, err := h.Approvals.Approve(approver.Ctx, &approvalsv1.ApproveRequest{Community: "acme", Id: id})
		return err
	}
	publish := func(owner, agent stacktest.Actor, title string) string {
		id := acme.HoldTopic(agent, title)
		require.NoError(t, approve(owner, id))
		stacktest.Eventually(t, func(c *assert.CollectT) {
			assert.Positive(c, h.Count("SELECT count(*) FROM community.topics WHERE id = $1", id))
		})
		return id
	}

	t.Run("it sees what its owner's groups allow, and no more", func(t *testing.T) {
		insider, moderator := acme.Member("member"), acme.Member("moderator")
		agent := acme.PersonalAgent(insider)
		acme.RestrictedCategory("staff", insider)
		assert.Contains(t, categoriesSeenBy(t, h, agent), "staff")
		assert.NotContains(t, categoriesSeenBy(t, h, acme.PersonalAgent(moderator)), "staff")
		_, err := h.Groups.RemoveGroupMember(acme.Owner.Ctx, &communityv1.RemoveGroupMemberRequest{
			Community: "acme", Slug: "staff", UserId: insider.ID,
		})
		require.NoError(t, err)
		_, err = h.Groups.PutGroupMember(acme.Owner.Ctx, &communityv1.PutGroupMemberRequest{Community: "acme", Slug: "staff", UserId: agent.ID})
		stacktest.RequireCode(t, apierr.InvalidRequest, err)
		assert.NotContains(t, categoriesSeenBy(t, h, agent), "staff")

		address := func(reader, of stacktest.Actor) string {
			profile, err := h.Members.GetUserContext(reader.Ctx, &communityv1.GetUserContextRequest{Community: "acme", UserId: of.ID})
			require.NoError(t, err)
			return profile.GetUser().GetEmail().GetValue()
		}
		assert.Empty(t, address(agent, moderator))
		assert.Equal(t, insider.Email, address(agent, insider))
		assert.Equal(t, insider.Email, address(acme.PersonalAgent(moderator), insider))
	})
	t.Run("its owner cannot give it more than a member's agent has", func(t *testing.T) {
		owner := acme.Member("member")
		agent := acme.PersonalAgent(owner)
		update := func(by stacktest.Actor, req *communityv1.UpdateAgentRequest) error {
			req.Community, req.Id = "acme", agent.ID
			_, err := h.Agents.UpdateAgent(by.Ctx, req)
			return err
		}
		stacktest.RequireCode(t, apierr.Forbidden, update(owner, &communityv1.UpdateAgentRequest{AutoApprove: []string{"reply:create"}}))
		stacktest.RequireCode(t, apierr.Forbidden, update(acme.Owner, &communityv1.UpdateAgentRequest{Role: new("moderator")}))
		_, err := h.Agents.CreateAgent(owner.Ctx, &communityv1.CreateAgentRequest{Community: "acme", Name: "x", Personal: true, Role: "moderator"})
		stacktest.RequireCode(t, apierr.Forbidden, err)
		require.NoError(t, update(acme.Owner, &communityv1.UpdateAgentRequest{AutoApprove: []string{"reply:create"}}))

		require.NoError(t, update(owner, &communityv1.UpdateAgentRequest{Disabled: new(true)}))
		require.NoError(t, update(owner, &communityv1.UpdateAgentRequest{Disabled: new(false)}))
		require.NoError(t, update(owner, &communityv1.UpdateAgentRequest{Disabled: new(true)}))
		require.NoError(t, update(acme.Owner, &communityv1.UpdateAgentRequest{Disabled: new(true)}))
		stacktest.RequireCode(t, apierr.Forbidden, update(owner, &communityv1.UpdateAgentRequest{Disabled: new(false)}))

		list, err := h.Agents.ListAgents(owner.Ctx, &communityv1.ListAgentsRequest{Community: "acme"})
		require.NoError(t, err)
		require.Len(t, list.GetAgents(), 1)
		assert.Equal(t, owner.ID, list.GetAgents()[0].GetOwnerId().GetValue())
	})
	t.Run("what it writes is shown as its owner's, and is theirs to change", func(t *testing.T) {
		owner, other := acme.Member("member"), acme.Member("member")
		agent := acme.PersonalAgent(owner)
		acme.PersonalAgent(other)
		own := acme.Topic(owner, "Asked in person", "Why?")
		topic := publish(owner, agent, "Quokka migrations")
		for _, reader := range []stacktest.Actor{owner, agent} {
			mine, err := h.Threads.ListTopics(reader.Ctx, &communityv1.ListTopicsRequest{Community: "acme", Mine: true})
			require.NoError(t, err)
			require.Len(t, mine.GetTopics(), 2)
			assert.Equal(t, []string{topic, own}, []string{mine.GetTopics()[0].GetId(), mine.GetTopics()[1].GetId()})
		}

		_, err := h.Accounts.UpdateMe(owner.Ctx, &communityv1.UpdateMeRequest{Name: new("Renamed")})
		require.NoError(t, err)
		acme.AwaitIndex()
		found, err := h.Search.Search(t.Context(), &searchv1.SearchRequest{Community: "acme", Query: "quokka"})
		require.NoError(t, err)
		assert.Equal(t, "Renamed's helper (agent)", found.GetResults()[0].GetAuthor())

		_, err = h.Agents.DeleteAgent(owner.Ctx, &communityv1.DeleteAgentRequest{Community: "acme", Id: agent.ID})
		require.NoError(t, err)
		reply := acme.Reply(acme.Owner, topic, "Like this.")
		change := func(by stacktest.Actor) []error {
			_, edit := h.Threads.UpdatePost(by.Ctx, &communityv1.UpdatePostRequest{Community: "acme", PostId: topic, Content: "Better."})
			_, accept := h.Threads.MarkSolution(by.Ctx, &communityv1.MarkSolutionRequest{Community: "acme", PostId: reply})
			return []error{edit, accept}
		}
		for _, err := range change(other) {
			stacktest.RequireCode(t, apierr.Forbidden, err)
		}
		assert.Equal(t, []error{nil, nil}, change(owner))
	})
	t.Run("an owner and their agent count as one author", func(t *testing.T) {
		owner := acme.Member("member")
		agent := acme.PersonalAgent(owner)
		topic := publish(owner, agent, "Asked by mistake")
		acme.Reply(owner, topic, "Never mind.")
		_, err := h.Threads.DeleteTopic(owner.Ctx, &communityv1.DeleteTopicRequest{Community: "acme", TopicId: topic})
		require.NoError(t, err)

		publish(owner, agent, "Still shown")
		_, err = h.Members.RemoveMember(acme.Owner.Ctx, &communityv1.RemoveMemberRequest{Community: "acme", UserId: owner.ID})
		require.NoError(t, err)
		_, err = h.Bans.PutBan(acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: owner.ID})
		require.NoError(t, err)
		_, err = h.Accounts.UpdateMe(owner.Ctx, &communityv1.UpdateMeRequest{Name: new("Rude words")})
		stacktest.RequireCode(t, apierr.Forbidden, err)
	})
	t.Run("an owner sees only their own agents' drafts, and decides them if the community allows", func(t *testing.T) {
		owner, other := acme.Member("member"), acme.Member("member")
		agent, others := acme.PersonalAgent(owner), acme.PersonalAgent(other)
		own, foreign := acme.HoldTopic(agent, "Mine to decide"), acme.HoldTopic(others, "Not mine")
		for _, req := range []*approvalsv1.ListApprovalsRequest{{}, {Status: "pending"}} {
			req.Community = "acme"
			list, err := h.Approvals.ListApprovals(owner.Ctx, req)
			require.NoError(t, err)
			require.Len(t, list.GetApprovals(), 1)
			assert.Equal(t, own, list.GetApprovals()[0].GetId())
			assert.EqualValues(t, 1, list.GetPendingCount())
		}
		list, err := h.Approvals.ListApprovals(owner.Ctx, &approvalsv1.ListApprovalsRequest{Community: "acme", RequesterId: others.ID})
		require.NoError(t, err)
		assert.Empty(t, list.GetApprovals())
		_, err = h.Approvals.GetApproval(owner.Ctx, &approvalsv1.GetApprovalRequest{Community: "acme", Id: foreign})
		stacktest.RequireCode(t, apierr.NotFound, err)
		_, err = h.Approvals.Reject(owner.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: foreign, Reason: "No."})
		stacktest.RequireCode(t, apierr.Forbidden, err)
		stacktest.RequireCode(t, apierr.Forbidden, approve(owner, foreign))
		stacktest.RequireCode(t, apierr.Forbidden, approve(agent, own))

		acme.Update(&communityv1.UpdateCommunityRequest{PersonalAgents: new("moderated")})
		stacktest.RequireCode(t, apierr.Forbidden, approve(owner, own))

		acme.Update(&communityv1.UpdateCommunityRequest{PersonalAgents: new("off")})
		_, err = h.Communities.ListCategories(agent.Ctx, &communityv1.ListCategoriesRequest{Community: "acme"})
		stacktest.RequireCode(t, apierr.Unauthenticated, err)
		_, err = h.Agents.CreateAgent(owner.Ctx, &communityv1.CreateAgentRequest{Community: "acme", Name: "x", Personal: true})
		stacktest.RequireCode(t, apierr.Forbidden, err)

		acme.Update(&communityv1.UpdateCommunityRequest{PersonalAgents: new("self_approved")})
		assert.NotEmpty(t, categoriesSeenBy(t, h, agent))
		require.NoError(t, approve(owner, own))
	})
}

func TestOffboarding(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_SCIM_TOKEN": scimToken})
	acme, elsewhere, operator := h.Community("acme"), h.Community("elsewhere"), h.Operator()
	acme.Update(&communityv1.UpdateCommunityRequest{Network: new("moderated")})
	setDeactivated := func(id string, deactivated bool) error {
		_, err := h.Accounts.UpdateUser(operator.Ctx, &communityv1.UpdateUserRequest{Id: id, Deactivated: &deactivated})
		return err
	}
	for name, c := range map[string]struct {
		endAndUndo func(t *testing.T, id string)
		everywhere bool
	}{
		"a ban": {endAndUndo: func(t *testing.T, id string) {
			_, err := h.Bans.PutBan(acme.Owner.Ctx, &communityv1.PutBanRequest{Community: "acme", UserId: id})
			require.NoError(t, err)
			_, err = h.Bans.LiftBan(acme.Owner.Ctx, &communityv1.LiftBanRequest{Community: "acme", UserId: id})
			require.NoError(t, err)
		}},
		"a removal": {endAndUndo: func(t *testing.T, id string) {
			_, err := h.Members.RemoveMember(acme.Owner.Ctx, &communityv1.RemoveMemberRequest{Community: "acme", UserId: id})
			require.NoError(t, err)
			_, err = h.Members.PutMember(operator.Ctx, &communityv1.PutMemberRequest{Community: "acme", UserId: id})
			require.NoError(t, err)
		}},
		"a deactivation": {everywhere: true, endAndUndo: func(t *testing.T, id string) {
			require.NoError(t, setDeactivated(id, true))
			require.NoError(t, setDeactivated(id, false))
		}},
		"SCIM": {everywhere: true, endAndUndo: func(t *testing.T, id string) {
			for _, active := range []string{"false", "true"} {
				require.Equal(t, http.StatusOK, scimPatch(t, h, id, `{"op": "replace", "value": {"active": `+active+`}}`).status)
			}
		}},
	} {
		t.Run(name+" ends agents, grants and held writes for good", func(t *testing.T) {
			person := acme.Member("member")
			_, err := h.Members.PutMember(person.Ctx, &communityv1.PutMemberRequest{Community: "elsewhere", UserId: person.ID})
			require.NoError(t, err)
			agent, client, agentElsewhere := acme.PersonalAgent(person), register(t, h), elsewhere.PersonalAgent(person)
			tokens, code := client.connect(person), client.code(person)
			_, err = h.Network.Ask(h.WithKey(person, "network").Ctx, &communityv1.AskRequest{Community: "acme", Title: name, Content: "Why?"})
			held := []string{acme.HoldTopic(agent, name), stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]}
			bystanders := acme.HoldTopic(acme.PersonalAgent(acme.Member("member")), name)

			c.endAndUndo(t, person.ID)

			assert.Equal(t, "Unauthorized", callTool(t, client.resource(), agent.Key, "list_categories", "{}"))
			assert.False(t, client.works(tokens))
			requireOAuthError(t, "invalid_grant", client.refresh(tokens))
			requireOAuthError(t, "invalid_grant", client.redeem(code))
			_, err = h.Communities.ListCategories(agentElsewhere.Ctx, &communityv1.ListCategoriesRequest{Community: "elsewhere"})
			assert.Equal(t, c.everywhere, apierr.Is(err, apierr.Unauthenticated))
			const withStatus = "SELECT count(*) FROM approvals.approvals WHERE id = ANY($1) AND status = $2"
			stacktest.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, 2, h.Count(withStatus, held, "expired")) })
			assert.Equal(t, 1, h.Count(withStatus, []string{bystanders}, "pending"))
		})
	}
}
