package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

func TestMainWorkflowInOneProcess(t *testing.T) {
	t.Parallel()
	harness.MainWorkflow(t, harness.StartDev(t, t.TempDir()).Operator)
}

func TestMainWorkflowInSeparateProcesses(t *testing.T) {
	t.Parallel()
	harness.MainWorkflow(t, harness.StartCluster(t, 2).Operator)
}

// BenchmarkTimeToSearchable reports how long after its write returns a post can be found, and that as a multiple of the write.
func BenchmarkTimeToSearchable(b *testing.B) {
	operator := harness.StartDev(b, b.TempDir(), "HAMLET_READS_PER_MINUTE=0", "HAMLET_WRITES_PER_MINUTE=0").Operator
	var writes, lags []time.Duration
	for b.Loop() {
		word := fmt.Sprint("word", len(lags))
		start := time.Now()
		operator.OK("POST /communities/demo/topics", object{"category": "general", "title": word, "content": "text"})
		written := time.Now()
		for operator.OK("GET /communities/demo/search?query="+word, nil).Get("total").Int() == 0 {
			require.Less(b, time.Since(written), time.Minute)
		}
		writes = append(writes, written.Sub(start))
		lags = append(lags, time.Since(written))
	}
	b.ReportMetric(harness.Percentile(lags, 50), "p50-ms")
	b.ReportMetric(harness.Percentile(lags, 100), "max-ms")
	b.ReportMetric(harness.Percentile(lags, 50)/harness.Percentile(writes, 50), "p50/write")
}
