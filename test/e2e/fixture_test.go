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

// fixture is a community with a thread, and an agent whose writes are held.
type fixture struct {
	*harness.Cluster
	db      *pgxpool.Pool
	agentID string
	agent   harness.Client
	mcp     harness.MCP
	topic   string

	t *testing.T
}

func newFixture(t *testing.T, replicas int, env ...string) *fixture {
	t.Helper()
	f := &fixture{Cluster: harness.StartCluster(t, replicas, env...), t: t}
	f.connect()
	f.Operator.OK("POST /communities", object{"slug": "acme", "visibility": "public"})
	f.renew()
	return f
}

func (f *fixture) connect() {
	var err error
	f.db, err = pgxpool.New(f.t.Context(), f.DatabaseURL)
	require.NoError(f.t, err)
	f.t.Cleanup(f.db.Close)
}

// renew switches to a new agent and a new thread.
func (f *fixture) renew() {
	f.agentID, f.agent = f.Operator.NewAgent("acme", "helper")
	f.mcp = f.agent.MCP("/c/acme/mcp")
	topic := object{"category": "general", "title": "A question", "content": f.agentID}
	f.topic = f.Operator.OK("POST "+acme+"/topics", topic).Get("topic_id").Str
}

func (f *fixture) hold(tool string, arguments object) string {
	f.t.Helper()
	return f.mcp.Refused(apierr.ApprovalRequired, tool, arguments).Get("details.approval_id").Str
}

func (f *fixture) holdReply(content string) string {
	f.t.Helper()
	return f.hold("create_reply", object{"topic_id": f.topic, "content": content})
}

// approve returns the approval once it has this status.
func (f *fixture) approve(id, status string) gjson.Result {
	f.t.Helper()
	f.Operator.OK("POST "+acme+"/approvals/"+id+"/approve", nil)
	return f.await(id, status)
}

func (f *fixture) await(id, status string) (approval gjson.Result) {
	f.t.Helper()
	stacktest.Eventually(f.t, func(c *assert.CollectT) {
		approval = f.Operator.Do("GET "+acme+"/approvals/"+id, nil).Result
		assert.Equal(c, status, approval.Get("status").Str)
	})
	return approval
}

func (f *fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.db.Exec(f.t.Context(), sql, args...)
	require.NoError(f.t, err)
}

func (f *fixture) count(sql string, args ...any) (count int) {
	f.t.Helper()
	require.NoError(f.t, f.db.QueryRow(f.t.Context(), sql, args...).Scan(&count))
	return count
}

func (f *fixture) replies() int {
	return f.count("SELECT count(*) FROM community.posts WHERE author_id = $1", f.agentID)
}

// person signs a new person up, with a role in the community.
func (f *fixture) person(role string) harness.Client {
	f.t.Helper()
	account := object{"email": rand.Text() + "@example.com", "password": stacktest.Password}
	signUp := object{"name": "A " + role, "email": account["email"], "password": account["password"]}
	id := f.Operator.OK("POST /users", signUp).Get("id").Str
	f.Operator.OK("PUT "+acme+"/members/"+id, object{"role": role})
	return f.Operator.As(f.Operator.As("").OK("POST /sign-in", account).Get("token").Str)
}
