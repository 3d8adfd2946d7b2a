//go:build deploy

package deploy_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hamlet/hamlet/internal/app/dev"
	"github.com/hamlet/hamlet/internal/testkit/stacktest"
	"github.com/hamlet/hamlet/test/harness"
)

func TestTheArchiveAndTheImage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	name := fmt.Sprintf("hamlet_v1.2.3_%s_%s", runtime.GOOS, runtime.GOARCH)
	run(t, "make", "dist", "DIST="+dir, "VERSION=v1.2.3", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	run(t, "sh", "-c", `cd "$0" && shasum --check hamlet_v1.2.3_checksums.txt && tar -xzf "$1.tar.gz"`, dir, name)
	binary := filepath.Join(dir, name, "hamlet")
	assert.Contains(t, run(t, binary, "version"), "hamlet v1.2.3 (go")
	checkDevRuns(t, binary)
	checkImage(t, binary)
}

func TestGoInstallFromAClone(t *testing.T) {
	t.Parallel()
	clone, bin := t.TempDir(), t.TempDir()
	run(t, "git", "clone", "--quiet", harness.Root(), clone)
	// These flags only let it share the archive's build cache.
	run(t, "env", "GOBIN="+bin, "CGO_ENABLED=0", "go", "-C", clone, "install", "-trimpath", "./cmd/hamlet")
	require.NoError(t, os.RemoveAll(clone))
	checkDevRuns(t, filepath.Join(bin, "hamlet"))
}

// checkDevRuns runs `hamlet dev` in an empty folder, and then the manual's example of grpcurl there.
func checkDevRuns(t *testing.T, binary string) {
	t.Helper()
	dir := t.TempDir()
	output := &stacktest.Log{}
	cmd := exec.CommandContext(t.Context(), binary, "dev", "--listen", "127.0.0.1:0")
	cmd.Dir = dir
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(t, cmd.Start())
	defer func() {
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.NoError(t, cmd.Wait(), output)
	}()
	stacktest.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, output.String(), "Hamlet is ready") })

	file, err := dev.ReadFile(filepath.Join(dir, dev.DefaultDir))
	require.NoError(t, err)
	page, err := harness.NewClient(t, file.URL, "").Get("/c/demo")
	require.NoError(t, err)
	assert.Contains(t, page.Body, "<html")
	example := regexp.MustCompile("(?s)grpcurl -plaintext.*?\n```").FindString(read(t, filepath.Join(harness.Root(), "docs", "api.md")))
	stacktest.Eventually(t, func(c *assert.CollectT) {
		found, err := try(t, "", "sh", "-c", `cd "$0" && `+strings.TrimSuffix(example, "```"), dir)
		require.NoError(c, err, found)
		assert.Positive(c, gjson.Get(found, "total").Int())
	})
}

// checkImage builds the Dockerfile's last stage. The first needs a base image from a registry, so a folder stands in for it.
func checkImage(t *testing.T, binary string) {
	t.Helper()
	stage, storage := t.TempDir(), t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(stage, "etc/ssl/certs"), 0o755))
	write(t, filepath.Join(stage, "etc/ssl/certs/ca-certificates.crt"), "")
	require.NoError(t, os.Link(binary, filepath.Join(stage, "hamlet")))
	run(t, "sh", "-c", `XDG_CACHE_HOME="$0/cache" "$0/hamlet" fetch-model && chmod -R a+rX "$0/cache"`, stage)
	buildah := func(args ...string) []string {
		flags := []string{"--storage-driver", "vfs", "--root", filepath.Join(storage, "root"), "--runroot", filepath.Join(storage, "run")}
		return append(flags, args...)
	}
	run(t, "buildah", buildah("bud", "--isolation", "chroot", "--pull-never", "--build-context", "build="+stage,
		"--file", "deploy/Dockerfile", "--tag", "hamlet", "deploy")...)
	config := gjson.Get(run(t, "buildah", buildah("inspect", "--type", "image", "hamlet")...), "OCIv1.config")
	assert.Equal(t, "65532:65532", config.Get("User").Str)

	container := strings.TrimSpace(run(t, "buildah", buildah("from", "--pull-never", "hamlet")...))
	inside := func(args ...string) (string, error) {
		return try(t, "", "buildah", buildah(append([]string{
			"run", "--isolation", "chroot", "--mount", "type=tmpfs,target=/data,tmpfs-mode=1777", "--env", "HF_ENDPOINT=none:",
			container, config.Get("Entrypoint.0").Str,
		}, args...)...)...)
	}
	output, err := inside("version")
	require.NoError(t, err, output)
	assert.Contains(t, output, "hamlet v1.2.3")
	output, err = inside("fetch-model")
	require.NoError(t, err, "the image has all of the model, and so needs no hub: %s", output)
	output, err = inside("dev", "--data", "/data/dev", "--listen", "127.0.0.1:0")
	require.Error(t, err)
	assert.Contains(t, output, "sudo apt-get install postgresql", "the image is a machine without Postgres")
}
