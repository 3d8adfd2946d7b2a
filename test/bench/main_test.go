// Package bench_test measures the real binary, each figure beside a baseline from the same run.
package bench_test

import (
	"flag"
	"testing"
	"time"

	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/test/harness"
)

const allParts = "import,search,hybrid,small,large,network,threads,pages,tokens,notifications,insights,tags,secrets,throughput"

var (
	parts         = flag.String("parts", allParts, "which benchmarks to run")
	dump          = flag.String("dump", "", "a Stack Exchange dump to use in place of the synthetic corpus; this leaves out the large step")
	seed          = flag.Uint64("seed", 1, "the seed of the corpus and of the queries")
	posts         = flag.Int("posts", 100_000, "how many posts the synthetic corpus has")
	smallPosts    = flag.Int("small", 1000, "how many posts the small community has")
	largePosts    = flag.Int("large", 1_000_000, "how many posts the large step has")
	queries       = flag.Int("queries", 300, "how many queries a figure takes, unless a flag below says")
	shortCompared = flag.Int("short-questions", 100, "how many one-line questions are also put to the baseline")
	longCompared  = flag.Int("long-questions", 30, "how many 100-word questions are also put to the baseline")
	ranked        = flag.Int("ranked", 100, "how many questions of each length are also ranked exhaustively")
	clients       = flag.Int("clients", 16, "how many clients call at once, for throughput")
	duration      = flag.Duration("duration", 3*time.Second, "how long each throughput is measured")
	replies       = flag.Int("replies", 10_000, "how many replies the longest thread has")
	watchers      = flag.Int("watchers", 10_000, "how many people watch a category")
	communities   = flag.Int("communities", 1000, "how many communities of the network share the posts")
)

func TestMain(m *testing.M) {
	pgtest.Durable()
	harness.Main(m)
}

type object = harness.Object
