package bench_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/test/harness"
)

// The lengths of questions, in words.
const oneLine, long = 10, 100

var lengthNames = map[int]string{oneLine: "one line", long: "100 words"}

// A side answers a query, and says how much it found.
type side func(query string) int

// timings has an entry for each query.
type timings struct {
	took  []time.Duration
	found []int
}

func (t timings) percentile(percent int) float64 { return harness.Percentile(t.took, percent) }

// withWarmUp is how many queries takeTurns needs, to time so many.
func withWarmUp(count int) int { return count + count/4 }

// takeTurns puts each query to each side. The sides take turns to go first, so that a busy machine
// slows all alike. The first fifth of the queries warm them up, and do not count.
func takeTurns(tb testing.TB, queries []string, sides ...side) []timings {
	tb.Helper()
	all := make([]timings, len(sides))
	for round, query := range queries {
		for turn := range sides {
			i, start := (round+turn)%len(sides), time.Now()
			found := sides[i](query)
			if took := time.Since(start); round >= len(queries)/5 {
				all[i].took, all[i].found = append(all[i].took, took), append(all[i].found, found)
			}
		}
	}
	for i, t := range all {
		require.Positive(tb, slices.Max(t.found), "side %d finds nothing", i)
	}
	return all
}
