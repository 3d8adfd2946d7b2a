// Package harness runs the real `hamlet` binary for tests and benchmarks, and talks to it as its users do.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/pgtest"
)

var binaryDir string

// Main runs a package's tests, and removes what they shared. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "hamlet-binary-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDir)
	pgtest.Main(m)
}

// Root is the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// build compiles the binary once, without go.work, as a release does.
var build = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(binaryDir, "hamlet")
	cmd := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/hamlet")
	cmd.Dir = Root()
	cmd.Env = append(os.Environ(), "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build hamlet: %w\n%s", err, output)
	}
	return binary, nil
})

// command gives the binary only these settings, whatever the developer's shell has. The embedding model is off by default.
func command(ctx context.Context, tb testing.TB, env []string, args ...string) *exec.Cmd {
	tb.Helper()
	binary, err := build()
	require.NoError(tb, err)
	cmd := exec.CommandContext(ctx, binary, args...)
	shell := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "HAMLET_") })
	cmd.Env = slices.Concat(shell, []string{"HAMLET_EMBEDDING_MODEL=none"}, env)
	return cmd
}

// Run runs a command to its end, and returns all that it printed.
func Run(tb testing.TB, env []string, args ...string) (string, error) {
	tb.Helper()
	output, err := command(tb.Context(), tb, env, args...).CombinedOutput()
	return string(output), err
}
