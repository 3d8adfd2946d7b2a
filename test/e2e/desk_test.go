package e2e_test

import (
	"crypto/rand"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

const acme = "/communities/acme"

// desk is a community with a thread, and an agent whose writes are held.
type desk struct {
	*harness.Cluster
	db      *pgxpool.Pool
	agentID string
	agent   harness.Client
	mcp     harness.MCP
	topic   string

	t *testing.T
}

func newDesk(t *testing.T, replicas int, env ...string) *desk {
	t.Helper()
	d := &desk{Cluster: harness.StartCluster(t, replicas, env...), t: t}
	d.connect()
	d.Operator.OK("POST /communities", object{"slug": "acme"})
	d.renew()
	return d
}

func (d *desk) connect() {
	var err error
	d.db, err = pgxpool.New(d.t.Context(), d.DatabaseURL)
	require.NoError(d.t, err)
	d.t.Cleanup(d.db.Close)
}

// renew moves on to a new agent and a new thread.
func (d *desk) renew() {
	d.agentID, d.agent = d.Operator.NewAgent("acme", "helper")
	d.mcp = d.agent.MCP("/c/acme/mcp")
	d.topic = d.Operator.OK("POST "+acme+"/topics", object{"category": "general", "title": "A question", "content": d.agentID}).Get("topic_id").Str
}

func (d *desk) hold(tool string, arguments object) string {
	d.t.Helper()
	return d.mcp.Refused(apierr.ApprovalRequired, tool, arguments).Get("details.approval_id").Str
}

func (d *desk) holdReply(content string) string {
	d.t.Helper()
	return d.hold("create_reply", object{"topic_id": d.topic, "content": content})
}

// approve returns the approval once it has this status.
func (d *desk) approve(id, status string) gjson.Result {
	d.t.Helper()
	d.Operator.OK("POST "+acme+"/approvals/"+id+"/approve", nil)
	return d.await(id, status)
}

func (d *desk) await(id, status string) (approval gjson.Result) {
	d.t.Helper()
	stacktest.Eventually(d.t, func(c *assert.CollectT) {
		approval = d.Operator.Do("GET "+acme+"/approvals/"+id, nil).Result
		assert.Equal(c, status, approval.Get("status").Str)
	})
	return approval
}

func (d *desk) exec(sql string, args ...any) {
	d.t.Helper()
	_, err := d.db.Exec(d.t.Context(), sql, args...)
	require.NoError(d.t, err)
}

func (d *desk) count(sql string, args ...any) (count int) {
	d.t.Helper()
	require.NoError(d.t, d.db.QueryRow(d.t.Context(), sql, args...).Scan(&count))
	return count
}

func (d *desk) replies() int {
	return d.count("SELECT count(*) FROM community.posts WHERE author_id = $1", d.agentID)
}

// person signs a new person up, with a role in the community.
func (d *desk) person(role string) harness.Client {
	d.t.Helper()
	account := object{"email": rand.Text() + "@example.com", "password": stacktest.Password}
	id := d.Operator.OK("POST /users", object{"name": "A " + role, "email": account["email"], "password": account["password"]}).Get("id").Str
	d.Operator.OK("PUT "+acme+"/members/"+id, object{"role": role})
	return d.Operator.As(d.Operator.As("").OK("POST /sign-in", account).Get("token").Str)
}
