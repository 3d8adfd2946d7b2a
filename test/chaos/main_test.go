//go:build chaos

// Package chaos_test tries to break the real binary, as six processes, with faults and with more load than it can take.
package chaos_test

import (
	"flag"
	"testing"

	"github.com/hamlet/hamlet/test/harness"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the faults and of what the clients do")
	writes = flag.Int("writes", 10_000, "how many writes must be acknowledged")
	faults = flag.Int("faults", 50, "how many faults to spread among them; ten give one of each kind")
)

func TestMain(m *testing.M) { harness.Main(m) }

type object = harness.Object

var noRateLimits = []string{"HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0", "HAMLET_LOG_LEVEL=warn"}
