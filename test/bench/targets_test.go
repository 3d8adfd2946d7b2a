package bench_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
	"github.com/hamlet/hamlet/test/bench/corpus"
	"github.com/hamlet/hamlet/test/harness"
)

// Each use of queries has its own, so that none is timed twice and a part that runs alone gets the same ones.
const (
	forBaseline uint64 = iota << 32
	forRanking
	forSmall
	forGrowth
	forNetwork
	forThroughput
	forTypos
	forBacklog
	forHybrid
	forHybridGrowth
)

// run is one pass of `make bench`.
type run struct {
	table

	tb      testing.TB
	threads corpus.Threads
	main    *community
	// earlierPeaks has the memory, in megabytes, of processes that have been restarted to run the model.
	earlierPeaks map[component.Name]float64
}

// BenchmarkTargets is `make bench`. A missed target shows in the table, and does not fail the run.
func BenchmarkTargets(b *testing.B) {
	require.Empty(b, flag.Args(), "these are no flags, and would hide any after them")
	chosen := strings.Split(*parts, ",")
	require.Subset(b, strings.Split(allParts, ","), chosen, "-parts takes any of %s", allParts)
	require.Positive(b, min(*posts, *smallPosts, *largePosts, *communities, *queries, *shortCompared, *longCompared, *ranked, *clients, *replies/50, int(*duration)),
		"sizes must be positive: -parts leaves a part out")
	wants := func(part string) bool { return slices.Contains(chosen, part) }

	threads, dumpPath := chooseCorpus(b)
	site, sample := startSite(b), sampleOf(b, threads)
	r := run{table: table{os.Stdout}, tb: b, threads: threads, main: site.newCommunity("main"), earlierPeaks: map[component.Name]float64{}}
	r.describe(sample)
	defer r.memory()

	var stock baseline
	if wants("import") || wants("search") || wants("hybrid") {
		stock = loadBaseline(b, threads)
	}
	if wants("import") {
		r.importing(dumpPath, sample, stock)
	} else {
		r.main.fill(dumpPath, sample)
	}
	settle(b, site.DatabaseURL)

	if wants("search") {
		r.searching(stock)
	}
	if wants("hybrid") {
		r.hybrid(stock)
	}
	var small neighbours
	if wants("small") {
		small = r.newNeighbours()
		r.beside(small, r.main)
	}
	if wants("large") && *dump == "" {
		if large := r.growth(wants("hybrid")); wants("small") {
			r.beside(small, large)
		}
	}
	if wants("network") {
		r.network()
	}
	if wants("threads") {
		r.longThreads()
	}
	if wants("pages") {
		r.pages()
	}
	// This comes last because it adds replies.
	if wants("throughput") {
		r.throughput()
	}
	b.ReportMetric(0, "ns/op")
}

func chooseCorpus(tb testing.TB) (threads corpus.Threads, dumpPath string) {
	tb.Helper()
	if *dump == "" {
		threads = corpus.MadeUp(*seed, *posts)
		return threads, writeDump(tb, threads)
	}
	if dumpPath = *dump; !filepath.IsAbs(dumpPath) {
		dumpPath = filepath.Join(harness.Root(), dumpPath)
	}
	threads, err := corpus.ReadDump(dumpPath)
	require.NoError(tb, err)
	return threads, dumpPath
}

func (r run) describe(sample corpus.Sample) {
	ctx := r.tb.Context()
	conn, err := pgx.Connect(ctx, r.main.DatabaseURL)
	require.NoError(r.tb, err)
	defer conn.Close(ctx)
	var postgres string
	require.NoError(r.tb, conn.QueryRow(ctx, `SELECT format('Postgres %s, shared_buffers %s, fsync %s',
		current_setting('server_version'), current_setting('shared_buffers'), current_setting('fsync'))`).Scan(&postgres))
	fmt.Fprintf(r.out, "%d posts; seed %d; %d cores; %s\n", sample.Posts, *seed, runtime.NumCPU(), postgres)
}

func (r run) memory() {
	var figures []figure
	for _, part := range component.All {
		peak := max(r.earlierPeaks[part], r.main.peakMegabytes(part))
		figures = append(figures, figure{name: string(part), unit: "MB", value: peak, atMost: 200})
	}
	r.section("Peak resident memory, without the model", "", figures...)
}
