// Package browser_test uses the real binary's pages in headless Chromium.
package browser_test

import (
	"testing"

	"github.com/hamlet/hamlet/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = harness.Object

// demo is the REST path of the community that `hamlet dev` starts with.
const demo = "/communities/demo"

// startSite lets webhooks reach the test's own listeners.
func startSite(t *testing.T) harness.Dev {
	t.Helper()
	return harness.StartDev(t, t.TempDir(),
		"HAMLET_WEBHOOK_ALLOW_CIDRS=127.0.0.1/32", "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0")
}
