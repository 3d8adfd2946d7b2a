package community_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
)

func actions(t *testing.T, list *communityv1.ListAuditEntriesResponse, err error) (actions []string) {
	t.Helper()
	require.NoError(t, err)
	for _, entry := range list.GetEntries() {
		actions = append(actions, entry.GetAction())
	}
	return actions
}

func TestFilters(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	h.Community("other")
	agent := acme.TrustedAgent()
	between := time.Now().Format(time.RFC3339Nano)
	topic := acme.Topic(agent, "A question", "text")
	agent.Ctx = metadata.AppendToOutgoingContext(agent.Ctx, "x-request-id", "the-reply")
	acme.Reply(agent, topic, "text")
	list := func(req *communityv1.ListAuditEntriesRequest) []string {
		req.Community = "acme"
		entries, err := h.Audit.ListAuditEntries(acme.Owner.Ctx, req)
		return actions(t, entries, err)
	}
	newest, err := h.Audit.ListAuditEntries(acme.Owner.Ctx, &communityv1.ListAuditEntriesRequest{Community: "acme", Limit: new(int32(2))})
	require.NoError(t, err)

	byAgent := []string{"reply.created", "topic.created"}
	byOwner := []string{"key.created", "agent.created", "member.joined", "category.created", "category.created", "community.created"}
	assert.Equal(t, byAgent, list(&communityv1.ListAuditEntriesRequest{ActorId: agent.ID}))
	assert.Equal(t, byAgent, list(&communityv1.ListAuditEntriesRequest{KeyId: newest.GetEntries()[0].GetKeyId().GetValue()}))
	assert.Equal(t, byAgent, list(&communityv1.ListAuditEntriesRequest{Since: between, Transport: "grpc"}))
	assert.Equal(t, byOwner, list(&communityv1.ListAuditEntriesRequest{Until: between}))
	assert.Equal(t, byOwner, list(&communityv1.ListAuditEntriesRequest{Cursor: newest.GetNextCursor().GetValue()}))
	assert.Equal(t, byAgent[:1], list(&communityv1.ListAuditEntriesRequest{RequestId: "the-reply"}))
	assert.Equal(t, byAgent[:1], list(&communityv1.ListAuditEntriesRequest{Action: "reply"}))
	assert.Equal(t, byAgent[1:], list(&communityv1.ListAuditEntriesRequest{Action: "topic.created", TargetId: topic}))
	assert.Empty(t, list(&communityv1.ListAuditEntriesRequest{Transport: "mcp"}))
}

func TestAccountsAreInTheOperatorsLog(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	_, err := h.Accounts.SignUp(t.Context(), &communityv1.SignUpRequest{
		Name: "Owner", Email: "owner@example.com", Password: stacktest.Password,
	})
	require.NoError(t, err)
	owner := h.WithKey(h.SignIn("owner@example.com"), "api")
	_, err = h.Communities.CreateCommunity(owner.Ctx, &communityv1.CreateCommunityRequest{Slug: "acme"})
	require.NoError(t, err)
	request := &communityv1.ListInstallationAuditEntriesRequest{ActorId: owner.ID}

	entries, err := h.Audit.ListInstallationAuditEntries(h.Operator().Ctx, request)
	assert.Equal(t, []string{"key.created", "user.signed_in", "user.created"}, actions(t, entries, err))
	_, err = h.Audit.ListInstallationAuditEntries(owner.Ctx, request)
	stacktest.RequireCode(t, apierr.Forbidden, err)
}

func TestLogIsAppendOnlyAndHoldsNoSecretsOrText(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t)
	acme := h.Community("acme")
	agent := acme.GatedAgent()
	acme.Topic(acme.Owner, "Confidential title", "confidential content")
	_, err := h.Threads.CreateTopic(agent.Ctx, &communityv1.CreateTopicRequest{
		Community: "acme", Category: "general", Title: "Confidential", Content: "confidential",
	})
	id := stacktest.RequireCode(t, apierr.ApprovalRequired, err).Details["approval_id"]
	_, err = h.Approvals.Reject(acme.Owner.Ctx, &approvalsv1.RejectRequest{Community: "acme", Id: id, Reason: "It is confidential."})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 2, h.Count("SELECT count(*) FROM community.audit_entries WHERE target_id = $1", id))
	})

	assert.Zero(t,
		h.Count("SELECT count(*) FROM community.audit_entries a WHERE a::text ~* $1", "confidential|hmlt_|argon2|"+stacktest.Password))
	for _, statement := range []string{
		"UPDATE community.audit_entries SET actor_name = ''", "DELETE FROM community.audit_entries", "TRUNCATE community.audit_entries",
	} {
		_, err := h.DB.Exec(t.Context(), statement)
		assert.ErrorContains(t, err, "append-only", statement)
	}
}
