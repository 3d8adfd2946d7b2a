//go:build deploy

// Package deploy_test checks what a platform team is given: the chart, the compose file, the image and the archives.
package deploy_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = harness.Object

// try runs a program in the repository's folder. It returns the standard output, or on failure the standard error.
func try(t *testing.T, stdin, program string, args ...string) (string, error) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = harness.Root()
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String() + stderr.String(), err
	}
	return stdout.String(), nil
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := try(t, "", program, args...)
	require.NoError(t, err, output)
	return output
}

// serve runs a program until the test ends.
func serve(t *testing.T, program string, args ...string) {
	t.Helper()
	output := &stacktest.Log{}
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...)
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if text := output.String(); t.Failed() {
			t.Logf("%s:\n%s", program, text[max(0, len(text)-1000):])
		}
	})
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
