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

// Seed offsets. Each measurement has its own queries, so none is timed twice, and a benchmark gets the same ones when run alone.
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
	forRecording
	forTags
	forScanning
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
	require.Empty(b, flag.Args(), "unexpected arguments, which would hide any flags after them")
	chosen := strings.Split(*parts, ",")
	require.Subset(b, strings.Split(allParts, ","), chosen, "-parts takes any of %s", allParts)
	smallest := min(*posts, *smallPosts, *largePosts, *communities, *watchers,
		*queries, *shortCompared, *longCompared, *ranked, *clients, *replies/50, int(*duration))
	require.Positive(b, smallest, "sizes must be positive: use -parts to skip a benchmark")
	wants := func(name string) bool { return slices.Contains(chosen, name) }

	threads, dumpPath := chooseCorpus(b)
	site := startSite(b)
	sample := sampleOf(b, threads)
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
		large := r.growth(wants("hybrid"))
		if wants("small") {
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
	if wants("tokens") {
		r.tokens()
	}
	if wants("notifications") {
		r.notifications()
	}
	if wants("insights") {
		r.insights()
	}
	if wants("tags") {
		r.tags()
	}
	if wants("secrets") {
		r.scanning()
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
		threads = corpus.Synthetic(*seed, *posts)
		return threads, writeDump(tb, threads)
	}
	dumpPath = *dump
	if !filepath.IsAbs(dumpPath) {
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
	for _, name := range component.All {
		peak := max(r.earlierPeaks[name], r.main.peakMegabytes(name))
		figures = append(figures, figure{name: string(name), unit: "MB", value: peak, atMost: 200})
	}
	r.section("Peak resident memory, without the model", "", figures...)
}
