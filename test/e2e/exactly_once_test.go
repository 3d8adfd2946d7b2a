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
	d := newDesk(t, 2)
	other := d.person("moderator")
	other.URL = "http://" + d.Replicas[component.Gateway][1].Address

	const items = 10
	for i := range items {
		id := d.holdReply(fmt.Sprint("reply ", i))
		var statuses [2]int
		var deciding errgroup.Group
		for i, moderator := range []harness.Client{d.Operator, other} {
			deciding.Go(func() error {
				response, err := moderator.Try("POST "+acme+"/approvals/"+id+"/approve", nil)
				statuses[i] = response.Status
				return err
			})
		}
		require.NoError(t, deciding.Wait())
		assert.ElementsMatch(t, []int{http.StatusOK, http.StatusConflict}, statuses[:])
		d.await(id, "applied")
	}
	assert.Equal(t, items, d.replies())
}

func TestDecisionDeliveredAgainChangesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 2)
	stacktest.RecordEvents(t, d.db)
	d.Operator.OK("PATCH "+acme+"/agents/"+d.agentID, object{"role": "moderator"})
	reply := d.approve(d.holdReply("first"), "applied").Get("result.post_id").Str
	d.approve(d.hold("mark_solution", object{"post_id": reply}), "applied")
	better := d.Operator.OK("POST "+acme+"/topics/"+d.topic+"/replies", object{"content": "better"}).Get("post_id").Str
	d.Operator.OK("POST "+acme+"/posts/"+better+"/solution", nil)

	tooLate := d.holdReply("too late")
	d.Operator.OK("PATCH "+acme+"/topics/"+d.topic, object{"locked": true})
	d.approve(tooLate, "failed")
	d.Operator.OK("PATCH "+acme+"/topics/"+d.topic, object{"locked": false})

	stacktest.RepeatEvents(t, d.db, "approvals")
	assert.GreaterOrEqual(t, d.count("SELECT count(*) FROM recorded_events WHERE type = 'write.settled'"), 2*3, "each outcome is reported again, for each delivery")

	assert.Equal(t, better, d.mcp.OK("get_topic", object{"topic_id": d.topic}).Get("solution_post_id").Str)
	assert.Equal(t, 1, d.replies())
	d.await(tooLate, "failed")
	assert.Equal(t, 1, d.count("SELECT count(*) FROM recorded_events WHERE type = 'approval.failed'"))
	assert.Equal(t, 3, d.count("SELECT count(*) FROM community.audit_entries WHERE action = 'approval.approved'"))
}

func TestDecisionOutlivesCommunity(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 1)
	id := d.holdReply("text")

	// The decision needs community to say who the moderator is. This lock holds it up just after that.
	hold, err := d.db.Begin(t.Context())
	require.NoError(t, err)
	_, err = hold.Exec(t.Context(), "SELECT FROM approvals.approvals FOR UPDATE")
	require.NoError(t, err)
	var decision harness.Response
	var deciding errgroup.Group
	deciding.Go(func() (err error) {
		decision, err = d.Operator.Try("POST "+acme+"/approvals/"+id+"/approve", nil)
		return err
	})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 1, d.count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
	})
	community := d.Replicas[component.Community][0]
	community.Kill()
	require.NoError(t, hold.Rollback(t.Context()))
	require.NoError(t, deciding.Wait())
	assert.Equal(t, "approved", decision.Get("status").Str)
	assert.Zero(t, d.replies())

	community.Start()
	d.await(id, "applied")
	assert.Equal(t, 1, d.replies())
}

func TestGateStaysShutWhileApprovalsIsDown(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 1)
	_, trusted := d.Operator.NewAgent("acme", "trusted", "reply:create")
	approvals := d.Replicas[component.Approvals][0]
	approvals.Kill()

	reply := object{"topic_id": d.topic, "content": "text"}
	d.mcp.Refused(apierr.Internal, "create_reply", reply)
	d.mcp.Refused(apierr.Internal, "create_reply", reply)
	assert.Zero(t, d.replies())
	d.mcp.OK("get_topic", object{"topic_id": d.topic})
	d.mcp.OK("search_community", object{"query": "question"})
	d.mcp.OK("flag_content", object{"post_id": d.topic, "reason": "spam"})
	trusted.MCP("/c/acme/mcp").OK("create_reply", reply)

	approvals.Start()
	stacktest.Eventually(t, func(c *assert.CollectT) {
		content, _, err := d.mcp.Try("create_reply", reply)
		require.NoError(c, err)
		assert.Equal(c, "approval_required", content.Get("code").Str)
	})
	assert.Equal(t, 1, d.count("SELECT count(*) FROM approvals.approvals"))
}
