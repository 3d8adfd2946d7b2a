package bench_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

var (
	posts       = flag.Int("posts", 100_000, "how many posts the corpus has")
	communities = flag.Int("communities", 1000, "how many communities of the network share them")
)

// BenchmarkNetwork puts each question to `find_answer` over many communities,
// and to `suggest_answer` on one closed community that has all their posts.
func BenchmarkNetwork(b *testing.B) {
	cluster := harness.StartCluster(b, 1, "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0")
	corpus := newCorpus(1)
	threads := corpus.threads(*posts)
	waits := []func(){load(b, cluster.Operator, "whole", "closed", threads)}
	for i := range *communities {
		part := threads[i*len(threads) / *communities : (i+1)*len(threads) / *communities]
		waits = append(waits, load(b, cluster.Operator, fmt.Sprint("part-", i), "read", part))
	}
	for _, awaitIndex := range waits {
		awaitIndex()
	}
	// Autovacuum would otherwise do this in the middle of the measurement.
	conn, err := pgx.Connect(b.Context(), cluster.DatabaseURL)
	require.NoError(b, err)
	defer conn.Close(b.Context())
	_, err = conn.Exec(b.Context(), "VACUUM ANALYZE")
	require.NoError(b, err)

	_, agent := cluster.Operator.NewAgent("whole", "reader")
	tools := [2]string{"suggest_answer", "find_answer"}
	sessions := [2]harness.MCP{agent.MCP("/c/whole/mcp"), agent.As("").MCP("/mcp")}
	for _, words := range []int{10, 100} {
		b.Run(fmt.Sprint(words, "_words"), func(b *testing.B) {
			var took [2][]time.Duration
			var agreed float64
			for round := 0; b.Loop(); round++ {
				question := object{"question": corpus.question(threads, words)}
				var firstTitle [2]string
				// The sides take turns to go first, so that a busy machine slows both alike.
				for _, side := range []int{round % 2, 1 - round%2} {
					start := time.Now()
					content, isError, err := sessions[side].Try(tools[side], question)
					took[side] = append(took[side], time.Since(start))
					require.NoError(b, err)
					require.False(b, isError, content.Raw)
					firstTitle[side] = content.Get("answers.0.title").Str
				}
				if firstTitle[0] != "" && firstTitle[0] == firstTitle[1] {
					agreed++
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(agreed/float64(b.N), "same-first-answer")
			for _, percent := range []int{50, 95} {
				one, network := harness.Percentile(took[0], percent), harness.Percentile(took[1], percent)
				b.ReportMetric(one, fmt.Sprintf("suggest-p%d-ms", percent))
				b.ReportMetric(network, fmt.Sprintf("find-p%d-ms", percent))
				b.ReportMetric(network/one, fmt.Sprintf("ratio-p%d", percent))
			}
		})
	}
}
