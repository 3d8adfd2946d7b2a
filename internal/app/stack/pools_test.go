package stack_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/platform/database"
	"github.com/hamlet/hamlet/internal/platform/settings"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	approvalsv1 "github.com/hamlet/hamlet/proto/hamlet/approvals/v1"
	communityv1 "github.com/hamlet/hamlet/proto/hamlet/community/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	webhookv1 "github.com/hamlet/hamlet/proto/hamlet/webhook/v1"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// Work that takes a connection while it holds another can deadlock a pool of any size, and always deadlocks a pool of one.
func TestNothingHoldsOneConnectionWhileItWaitsForAnother(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_DATABASE_URL": database.Config{URL: stacktest.MigratedDatabase(t), PoolSize: 1}.PoolURL()})
	acme := h.Community("acme")
	owner := acme.Owner.Ctx
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	_, err := h.Webhooks.CreateWebhook(owner, &webhookv1.CreateWebhookRequest{Community: "acme", Url: receiver.URL})
	require.NoError(t, err)

	topic := acme.Topic(acme.Owner, "Pools", "How large?")
	reply := &communityv1.CreateReplyRequest{Community: "acme", TopicId: topic, Content: "Smaller."}
	_, err = h.Threads.CreateReply(acme.GatedAgent().Ctx, reply)
	stacktest.RequireCode(t, apierr.ApprovalRequired, err)
	held, err := h.Approvals.ListApprovals(owner, &approvalsv1.ListApprovalsRequest{Community: "acme"})
	require.NoError(t, err)
	_, err = h.Approvals.Approve(owner, &approvalsv1.ApproveRequest{Community: "acme", Id: held.GetApprovals()[0].GetId()})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Len(c, acme.Find("smaller"), 1)
		assert.Positive(c, h.Count("SELECT count(*) FROM webhook.deliveries WHERE status = 'succeeded'"))
	})
	export, err := communityv1.NewTransferServiceClient(h.Conns[component.Community]).
		Export(owner, &communityv1.ExportRequest{Community: "acme"})
	require.NoError(t, err)
	_, err = export.Recv()
	require.NoError(t, err)
	assert.Equal(t, 5,
		h.Count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'hamlet-%'"))

	_, err = h.Communities.DeleteCommunity(owner, &communityv1.DeleteCommunityRequest{Community: "acme"})
	require.NoError(t, err)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, h.Count("SELECT count(*) FROM search.indexes WHERE community_id = $1", acme.ID))
		assert.Zero(c, h.Count("SELECT count(*) FROM webhook.deliveries"))
	})
}

func TestSlowWorkLeavesAConnectionInTheSmallestPools(t *testing.T) {
	t.Parallel()
	h := stacktest.Start(t, settings.Env{"HAMLET_DATABASE_POOL_SIZE": "6"})
	quiet, locked := h.Community("quiet"), h.Community("locked")
	quiet.Topic(quiet.Owner, "Pools", "How large?")
	quiet.AwaitIndex()
	var busy []stacktest.Community
	for i := range 4 {
		busy = append(busy, h.Community(fmt.Sprint("busy-", i)))
	}
	stall, err := h.DB.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = stall.Rollback(t.Context()) }()
	lock := func(statement string, args ...any) {
		_, err := stall.Exec(t.Context(), statement, args...)
		require.NoError(t, err)
	}
	awaitStalled := func(service string, least int) {
		stacktest.Eventually(t, func(c *assert.CollectT) {
			assert.GreaterOrEqual(c, h.Count(`SELECT count(*) FROM pg_stat_activity
				WHERE datname = current_database() AND application_name ^@ $1 AND wait_event_type = 'Lock'`, "hamlet-"+service), least)
		})
	}

	lock("LOCK search.documents IN EXCLUSIVE MODE")
	for _, c := range busy {
		c.Topic(c.Owner, "Waiting", "To be indexed.")
	}
	awaitStalled("search", 3)
	// Of all that follows, only exports read this table.
	lock("LOCK community.flags")
	transfer := communityv1.NewTransferServiceClient(h.Conns[component.Community])
	for _, c := range busy {
		_, err := transfer.Export(c.Owner.Ctx, &communityv1.ExportRequest{Community: c.Slug})
		require.NoError(t, err)
	}
	awaitStalled("community", 3)
	lock("SELECT FROM community.content_versions WHERE community_id = $1 FOR UPDATE", locked.ID)
	for range 6 {
		go func() {
			_, _ = h.Communities.UpdateCommunity(locked.Owner.Ctx,
				&communityv1.UpdateCommunityRequest{Community: "locked", Name: new("Late")})
		}()
	}
	awaitStalled("community", 5)

	found, err := h.Search.Search(t.Context(), &searchv1.SearchRequest{Community: "quiet", Query: "pools"})
	require.NoError(t, err)
	assert.Len(t, found.GetResults(), 1)
	quiet.Topic(quiet.Member("member"), "Still writing", "And signing in.")
}
