package e2e_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestDevPrintsAWorkingFirstCall(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my data")
	hamlet := harness.StartDev(t, dir)

	info, err := os.Stat(filepath.Join(dir, "dev.json"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.Contains(t, hamlet.GRPC, component.Community)
	hamlet.Operator.As("").OK("POST /sign-in", object{"email": hamlet.Email, "password": hamlet.Password})

	firstCall := regexp.MustCompile(`(?s)curl .*?\n\n`).FindString(hamlet.Output.String())
	stacktest.Eventually(t, func(c *assert.CollectT) {
		answer, err := exec.CommandContext(t.Context(), "sh", "-c", firstCall).Output()
		require.NoError(c, err)
		assert.Contains(c, string(answer), `"should_deflect":true`)
	})

	assert.Contains(t, hamlet.Output.String(), "Mail is written to "+filepath.Join(dir, "mail"))
	hamlet.Operator.As("").OK("POST /password-resets", object{"email": hamlet.Email})
	stacktest.Eventually(t, func(c *assert.CollectT) {
		mails, _ := filepath.Glob(filepath.Join(dir, "mail", "*.eml"))
		require.Len(c, mails, 1)
		assert.Contains(c, string(readFile(t, mails[0], "")), hamlet.URL+"/reset-password/")
	})
}

func TestDevStartsAgainAfterAKillAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	postgresHasGone := func(c *assert.CollectT, databaseURL string) {
		_, err := pgconn.Connect(t.Context(), databaseURL)
		assert.ErrorIs(c, err, syscall.ECONNREFUSED)
	}
	first := harness.StartDev(t, dir)
	first.Operator.OK("POST /communities/demo/topics", object{"category": "general", "title": "Survivor", "content": "text"})
	first.Kill()

	second := harness.StartDev(t, dir)
	assert.Equal(t, first.AgentKey, second.AgentKey)
	second.Operator.As(first.AgentKey).OK("GET /communities/demo/topics/survivor", nil)
	assert.Zero(t, second.Stop())
	stacktest.Eventually(t, func(c *assert.CollectT) {
		postgresHasGone(c, first.DatabaseURL)
		postgresHasGone(c, second.DatabaseURL)
	})
}

func TestDevUndoesNothingAtALaterStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	databaseURL := pgtest.Empty(t)
	start := func() (dev.File, string) {
		process := harness.Start(t, nil, "dev", "--data", dir, "--listen", "127.0.0.1:0", "--database-url", databaseURL)
		stacktest.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, process.Output.String(), "Hamlet is ready") })
		require.Zero(t, process.Stop())
		file, err := dev.ReadFile(dir)
		require.NoError(t, err)
		return file, process.Output.String()
	}
	db, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer db.Close(t.Context())
	// restartAfter makes a change, and checks that the next start leaves accounts, keys and communities as they then are.
	restartAfter := func(change string) (dev.File, string) {
		const state = `SELECT concat(ARRAY(SELECT u FROM community.users u), ARRAY(SELECT id FROM community.keys ORDER BY id),
			ARRAY(SELECT c FROM community.communities c), ARRAY(SELECT a FROM community.agents a))`
		_, err := db.Exec(t.Context(), change)
		require.NoError(t, err)
		var before, after string
		require.NoError(t, db.QueryRow(t.Context(), state).Scan(&before))
		file, welcome := start()
		require.NoError(t, db.QueryRow(t.Context(), state).Scan(&after))
		assert.Equal(t, before, after, change)
		return file, welcome
	}
	first, _ := start()

	// This is what a first start leaves if it is killed before it has made the demo.
	require.NoError(t, os.Rename(filepath.Join(dir, "dev.json"), filepath.Join(dir, "dev.pending.json")))
	_, err = db.Exec(t.Context(), "DELETE FROM community.communities")
	require.NoError(t, err)
	finished, welcome := start()
	assert.Equal(t, first.Password, finished.Password)
	assert.Contains(t, welcome, "Bearer "+finished.AgentKey)

	_, welcome = restartAfter("DELETE FROM community.keys; UPDATE community.communities SET visibility = 'private'")
	assert.Contains(t, welcome, first.Password)
	assert.Contains(t, welcome, "hamlet admin bootstrap")
	assert.NotContains(t, welcome, finished.AgentKey)

	require.NoError(t, os.Remove(filepath.Join(dir, "dev.json")))
	file, welcome := restartAfter("DELETE FROM community.communities; UPDATE community.users SET operator = false, deactivated_at = now()")
	assert.Equal(t, databaseURL, file.DatabaseURL)
	assert.Contains(t, welcome, "hamlet admin reset-password")
}

func TestServeSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	output, err := harness.Run(t, nil, "serve", "gateway")
	require.Error(t, err)
	assert.Contains(t, output, "HAMLET_PUBLIC_URL is required")
	assert.Contains(t, output, "HAMLET_SERVICE_TOKEN is required")
}
