package harness

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/dev"
)

// Dev is a running `hamlet dev`.
type Dev struct {
	*Process
	dev.File
	// Operator has the `api` key of dev.json.
	Operator Client
}

// StartDev runs `hamlet dev` on a free port, and returns when it says that it is ready.
func StartDev(tb testing.TB, dir string, env ...string) Dev {
	tb.Helper()
	process := Start(tb, env, "dev", "--data", dir, "--listen", "127.0.0.1:0")
	process.await(tb, func() bool { return strings.Contains(process.Output.String(), "Hamlet is ready") })
	file, err := dev.ReadFile(dir)
	require.NoError(tb, err)
	return Dev{Process: process, File: file, Operator: NewClient(tb, file.URL, file.UserKey)}
}
