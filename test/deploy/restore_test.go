//go:build deploy

package deploy_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/api/apierr"
	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestARestoredDumpWithANewNATSServesTheSame(t *testing.T) {
	t.Parallel()
	original := harness.StartCluster(t, 1)
	harness.MainWorkflow(t, original.Operator)
	output, err := harness.Run(t, []string{"HAMLET_URL=" + original.Operator.URL, "HAMLET_KEY=" + original.Operator.Key},
		"import", "markdown", filepath.Join(harness.Root(), "docs"), "--community", "platform")
	require.NoError(t, err, output)
	_, agent := original.Operator.NewAgent("platform", "held")
	held := agent.MCP("/c/platform/mcp").Refused(apierr.ApprovalRequired, "create_topic",
		object{"category": "general", "title": "Zeppelins", "content": "Held over the restore."}).Get("details.approval_id").Str

	contents := func(operator harness.Client) (all []string) {
		for _, path := range []string{
			"/topics", "/topics/pod-stays-in-crashloopbackoff-after-a-deploy", "/articles", "/members", "/approvals", "/flags",
			"/search?query=pod+or+webhook&filters.limit=50", "/search?query=%22service+token%22",
		} {
			all = append(all, operator.OK("GET "+platform+path, nil).Body)
		}
		return append(all, operator.OK("POST "+platform+"/suggest", object{"question": "How do I restore a backup?"}).Body)
	}
	before := contents(original.Operator)
	require.Contains(t, before[len(before)-1], "/kb/")

	bin, err := localpg.BinDir()
	require.NoError(t, err)
	dump := filepath.Join(t.TempDir(), "hamlet.dump")
	restored := harness.PlanCluster(t, 1)
	run(t, filepath.Join(bin, "pg_dump"), "--format=custom", "--file", dump, original.DatabaseURL)
	original.Stop()
	run(t, filepath.Join(bin, "pg_restore"), "--no-owner", "--single-transaction", "--dbname", restored.DatabaseURL, dump)

	env := append(restored.PlainEnv(), "HAMLET_PUBLIC_URL="+original.Operator.URL)
	restored.Start(func(component.Name) []string { return env })
	operator := restored.Operator.As(original.Operator.Key)
	assert.Equal(t, before, contents(operator))

	operator.OK("POST "+platform+"/approvals/"+held+"/approve", nil)
	stacktest.Eventually(t, func(c *assert.CollectT) {
		assert.EqualValues(c, 1, operator.OK("GET "+platform+"/search?query=zeppelins", nil).Get("total").Int())
	})
}

func TestAComponentRefusesASchemaThatIsTooOld(t *testing.T) {
	t.Parallel()
	c := harness.PlanCluster(t, 1)
	env := append(c.PlainEnv(), "HAMLET_LISTEN=127.0.0.1:0")
	for _, name := range slices.DeleteFunc(slices.Clone(component.All), func(p component.Name) bool { return !p.ServesGRPC() }) {
		output, err := harness.Run(t, env, "serve", string(name))
		require.Error(t, err)
		assert.Contains(t, output, "run `hamlet migrate`")
	}
}

func TestAComponentThatWaitsForPostgresIsAliveAndNotReady(t *testing.T) {
	t.Parallel()
	c := harness.PlanCluster(t, 1)
	waiting := c.Replicas[component.Community][0]
	probe := "HAMLET_OPS_LISTEN=" + waiting.OpsAddress
	process := harness.Start(t, append(c.PlainEnv(), probe, "HAMLET_LISTEN="+waiting.Address,
		"HAMLET_DATABASE_URL=postgres://"+harness.FreeAddress(t), "HAMLET_SHUTDOWN_DELAY=5m"), "serve", "community")
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, process.Output.String(), "waiting for Postgres") })

	assert.Equal(t, "alive\n", waiting.Ops("/healthz").Body)
	output, err := harness.Run(t, []string{probe}, "probe")
	require.Error(t, err)
	assert.Contains(t, output, "not ready: starting")
	assert.Zero(t, process.Stop())
}
