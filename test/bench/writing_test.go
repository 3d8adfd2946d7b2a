package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/app/localpg"
	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/internal/testkit/pgtest"
	"github.com/hamlet/hamlet/internal/testkit/proxytest"
)

// writing compares the rate of replies with the most that the server can commit.
func (r run) writing(repliesPerSecond float64) {
	r.section(fmt.Sprintf("Writing to one community, against %d clients of pgbench that insert one row each commit", *clients), "pgbench",
		figure{name: "create_reply over gRPC, per call", unit: "µs", value: 1e6 / repliesPerSecond, baseline: 1e6 / r.insertRate(), atMost: 25},
		figure{name: "round trips under the community's lock", value: r.roundTrips(), atMost: 2},
	)
}

var transactionRate = regexp.MustCompile(`tps = ([\d.]+)`)

func (r run) insertRate() float64 {
	ctx, url := r.tb.Context(), pgtest.Empty(r.tb)
	conn, err := pgx.Connect(ctx, url)
	require.NoError(r.tb, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE TABLE replies (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, content text NOT NULL)")
	require.NoError(r.tb, err)
	content := strings.ReplaceAll(r.main.Questions(*seed+forThroughput, 1, long)[0], "'", "''")
	script := filepath.Join(r.tb.TempDir(), "insert.sql")
	require.NoError(r.tb, os.WriteFile(script, []byte("INSERT INTO replies (content) VALUES ('"+content+"')"), 0o600))

	bin, err := localpg.BinDir()
	require.NoError(r.tb, err)
	output, err := exec.CommandContext(ctx, filepath.Join(bin, "pgbench"), "--no-vacuum", "--protocol", "prepared", "--file", script,
		"--client", strconv.Itoa(*clients), "--time", strconv.Itoa(max(1, int(duration.Seconds()))), url).CombinedOutput()
	require.NoError(r.tb, err, "%s", output)
	rate, err := strconv.ParseFloat(transactionRate.FindStringSubmatch(string(output))[1], 64)
	require.NoError(r.tb, err)
	return rate
}

// roundTrips is the median for a reply's whole transaction, as a proxy in front of Postgres counts them.
func (r run) roundTrips() float64 {
	const marker = "A counted reply"
	url, counted := proxytest.CountRoundTrips(r.tb, r.main.DatabaseURL, marker)
	r.earlierPeaks[component.Community] = r.main.peakMegabytes(component.Community)
	r.main.restart(component.Community, "HAMLET_DATABASE_URL="+url)
	topic := r.someTopics()[0]
	for i := range 100 {
		r.main.call("create_reply", object{"topic_id": topic, "content": fmt.Sprint(marker, " ", i)})
	}
	var counts []int
	for len(counted) > 0 {
		counts = append(counts, <-counted)
	}
	slices.Sort(counts)
	return float64(counts[len(counts)/2])
}
