package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestTwoModeratorsOnTwoReplicasMakeOnePost(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2)
	other := f.person("moderator")
	other.URL = "http://" + f.Replicas[component.Gateway][1].Address

	const items = 10
	for i := range items {
		id := f.holdReply(fmt.Sprint("reply ", i))
		var statuses [2]int
		var deciding errgroup.Group
		for i, moderator := range []harness.Client{f.Operator, other} {
			deciding.Go(func() error {
				response, err := moderator.Try("POST "+acme+"/approvals/"+id+"/approve", nil)
				statuses[i] = response.Status
				return err
			})
		}
		require.NoError(t, deciding.Wait())
		assert.ElementsMatch(t, []int{http.StatusOK, http.StatusConflict}, statuses[:])
		f.await(id, "applied")
	}
	assert.Equal(t, items, f.replies())
}

func TestDecisionDeliveredAgainChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 2)
	stacktest.RecordEvents(t, f.db)
	f.Operator.OK("PATCH "+acme+"/agents/"+f.agentID, object{"role": "moderator"})
	reply := f.approve(f.holdReply("first"), "applied").Get("result.post_id").Str
	f.approve(f.hold("mark_solution", object{"post_id": reply}), "applied")
	better := f.Operator.OK("POST "+acme+"/topics/"+f.topic+"/replies", object{"content": "better"}).Get("post_id").Str
	f.Operator.OK("POST "+acme+"/posts/"+better+"/solution", nil)

	tooLate := f.holdReply("too late")
	f.Operator.OK("PATCH "+acme+"/topics/"+f.topic, object{"locked": true})
	f.approve(tooLate, "failed")
	f.Operator.OK("PATCH "+acme+"/topics/"+f.topic, object{"locked": false})

	stacktest.RepeatEvents(t, f.db, "approvals")
	assert.GreaterOrEqual(t, f.count("SELECT count(*) FROM recorded_events WHERE type = 'write.settled'"), 2*3,
		"each outcome is reported again, for each delivery")

	assert.Equal(t, better, f.mcp.OK("get_topic", object{"topic_id": f.topic}).Get("solution_post_id").Str)
	assert.Equal(t, 1, f.replies())
	f.await(tooLate, "failed")
	assert.Equal(t, 1, f.count("SELECT count(*) FROM recorded_events WHERE type = 'approval.failed'"))
	assert.Equal(t, 3, f.count("SELECT count(*) FROM community.audit_entries WHERE action = 'approval.approved'"))
}

func TestDecisionSurvivesACommunityServiceCrash(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	id := f.holdReply("text")

	// The decision needs the community service to authenticate the moderator. This lock blocks it just after that.
	hold, err := f.db.Begin(t.Context())
	require.NoError(t, err)
	_, err = hold.Exec(t.Context(), "SELECT FROM approvals.approvals FOR UPDATE")
	require.NoError(t, err)
	var decision harness.Response
	var deciding errgroup.Group
	deciding.Go(func() (err error) {
		decision, err = f.Operator.Try("POST "+acme+"/approvals/"+id+"/approve", nil)
		return err
	})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, f.count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
	})
	community := f.Replicas[component.Community][0]
	community.Kill()
	require.NoError(t, hold.Rollback(t.Context()))
	require.NoError(t, deciding.Wait())
	assert.Equal(t, "approved", decision.Get("status").Str)
	assert.Zero(t, f.replies())

	community.Start()
	f.await(id, "applied")
	assert.Equal(t, 1, f.replies())
}

func TestGatedWritesFailWhileApprovalsIsDown(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 1)
	_, trusted := f.Operator.NewAgent("acme", "trusted", "reply:create")
	approvals := f.Replicas[component.Approvals][0]
	approvals.Kill()

	reply := object{"topic_id": f.topic, "content": "text"}
	f.mcp.Refused(apierr.Internal, "create_reply", reply)
	f.mcp.Refused(apierr.Internal, "create_reply", reply)
	assert.Zero(t, f.replies())
	f.mcp.OK("get_topic", object{"topic_id": f.topic})
	f.mcp.OK("search_community", object{"query": "question"})
	f.mcp.OK("flag_content", object{"post_id": f.topic, "reason": "spam"})
	trusted.MCP("/c/acme/mcp").OK("create_reply", reply)

	approvals.Start()
	stacktest.Eventually(t, func(c *assert.CollectT) {
		content, _, err := f.mcp.Try("create_reply", reply)
		require.NoError(c, err)
		assert.Equal(c, "approval_required", content.Get("code").Str)
	})
	assert.Equal(t, 1, f.count("SELECT count(*) FROM approvals.approvals"))
}
