package e2e_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/settings"
	"github.com/hamlet/hamlet/internal/stack/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestDevWelcomesANewcomer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my data")
	hamlet := harness.StartDev(t, dir)

	info, err := os.Stat(filepath.Join(dir, "dev.json"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.Contains(t, hamlet.GRPC, settings.Community)
	hamlet.Operator.As("").OK("POST /sign-in", object{"email": hamlet.Email, "password": hamlet.Password})

	firstCall := regexp.MustCompile(`(?s)curl .*?\n\n`).FindString(hamlet.Output.String())
	stacktest.Eventually(t, func(c *assert.CollectT) {
		answer, err := exec.CommandContext(t.Context(), "sh", "-c", firstCall).Output()
		require.NoError(c, err)
		assert.Contains(c, string(answer), `"should_deflect":true`)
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

func TestServeSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	output, err := harness.Run(t, nil, "serve", "gateway")
	require.Error(t, err)
	assert.Contains(t, output, "HAMLET_PUBLIC_URL is required")
	assert.Contains(t, output, "HAMLET_SERVICE_TOKEN is required")
}
