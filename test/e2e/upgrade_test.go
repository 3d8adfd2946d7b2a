package e2e_test

import (
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

const releases = "testdata/releases"

var keepAs = flag.String("keep", "", "the `name` under which to keep this release's data in "+releases)

func TestThisReleaseCanBeKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if *keepAs != "" {
		dir = filepath.Join(releases, *keepAs)
		require.NoError(t, os.Mkdir(dir, 0o755))
	}
	saveSnapshot(t, dir)
	checkUpgradeFrom(t, dir)
}

func TestEveryKeptReleaseUpgradesWithoutLoss(t *testing.T) {
	t.Parallel()
	kept, err := os.ReadDir(releases)
	require.NoError(t, err)
	require.NotEmpty(t, kept)
	for _, release := range kept {
		t.Run(release.Name(), func(t *testing.T) { checkUpgradeFrom(t, filepath.Join(releases, release.Name())) })
	}
}

func checkUpgradeFrom(t *testing.T, dir string) {
	t.Helper()
	var m clientState
	require.NoError(t, json.Unmarshal(readFile(t, dir, clientStateFile), &m))
	f := &fixture{Cluster: harness.PlanCluster(t, 1), t: t}
	runPostgres(t, "pg_restore", "--no-owner", "--single-transaction", "--dbname", f.DatabaseURL, filepath.Join(dir, databaseFile))
	env := append(f.PlainEnv(), snapshotSettings...)
	output, err := harness.Run(t, env, "migrate")
	require.NoError(t, err, output)
	f.Start(func(component.Name) []string { return env })
	f.Operator.Key = m.OperatorKey
	f.connect()

	for route, answer := range m.Answers {
		assertHasAll(t, route, gjson.ParseBytes(answer), f.Operator.OK("GET "+route, nil).Result)
	}
	keptExport := content(string(readFile(t, dir, exportFile)))
	export, err := f.hamlet("export", "--community", "acme")
	require.NoError(t, err, export)
	assert.Equal(t, keptExport, content(export), "the database")
	_, export = f.restore(filepath.Join(dir, exportFile))
	assert.Equal(t, keptExport, content(export), "the export")

	person := f.Operator.As(f.Operator.As("").OK("POST /sign-in", object{"email": m.Email, "password": m.Password}).Get("token").Str)
	assert.Equal(t, "admin", person.OK("POST /invites/accept", object{"token": m.InviteToken}).Get("role").Str)
	assert.NotEmpty(t, person.OK("GET /me", nil).Get("handle").Str)
	f.approve(m.PendingApproval, "applied")
	agent := f.Operator.As(m.AgentKey).MCP("/c/acme/mcp")
	stacktest.Eventually(t, func(c *assert.CollectT) {
		found := agent.OK("search_community", object{"query": "bleed or upgrade"})
		assert.EqualValues(c, 2, found.Get("total").Int(), "an old post, and a new one")
	})

	verifier, err := standardwebhooks.NewWebhook(m.WebhookSecret)
	require.NoError(t, err)
	var verified atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verified.Store(verifier.Verify(body, r.Header) == nil)
	}))
	defer receiver.Close()
	f.Operator.OK("PATCH "+m.Webhook, object{"url": receiver.URL, "paused": false})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.True(c, verified.Load(), "the delivery that waited, signed with its secret")
	})

	// What the release stored is erased like anything else.
	topic := f.Operator.OK("GET "+acme+"/approvals/"+m.PendingApproval, nil).Get("draft.topic_id").Str
	f.Operator.OK("DELETE "+acme+"/topics/"+topic, nil)
	stacktest.Poll(t, func(c *assert.CollectT) {
		assert.Zero(c, f.count(`SELECT count(*) FROM approvals.approvals
			WHERE draft LIKE '%' || $1::bytea || '%' AND title <> '[erased]'`, topic))
		assert.Empty(c, stacktest.TablesWith(t, f.db, "Held over the upgrade."))
		assert.Zero(c, f.count("SELECT count(*) FROM community.topics WHERE deleted_at IS NOT NULL AND slug NOT LIKE '~%'"))
	})
}

// assertHasAll checks that got equals want, except that objects may have gained fields.
func assertHasAll(t *testing.T, path string, want, got gjson.Result) {
	t.Helper()
	switch {
	case want.IsObject():
		for name, value := range want.Map() {
			assertHasAll(t, path+" "+name, value, got.Map()[name])
		}
	case want.IsArray():
		require.Len(t, got.Array(), len(want.Array()), path)
		for i, item := range want.Array() {
			assertHasAll(t, path, item, got.Array()[i])
		}
	default:
		assert.True(t, got.Exists() && want.Value() == got.Value(), "%s was %s, and is %s", path, want.Raw, got.Raw)
	}
}
