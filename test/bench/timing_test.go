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

// withWarmUp returns how many queries timeInterleaved needs in order to time count of them.
func withWarmUp(count int) int { return count + count/4 }

// timeInterleaved sends each query to each side. It rotates which side goes first, so that a busy machine
// slows all alike. The first fifth of the queries warm them up, and do not count.
func timeInterleaved(tb testing.TB, queries []string, sides ...side) []timings {
	tb.Helper()
	all := make([]timings, len(sides))
	for round, query := range queries {
		for offset := range sides {
			i := (round + offset) % len(sides)
			start := time.Now()
			found := sides[i](query)
			if took := time.Since(start); round >= len(queries)/5 {
				all[i].took = append(all[i].took, took)
				all[i].found = append(all[i].found, found)
			}
		}
	}
	for i, t := range all {
		require.Positive(tb, slices.Max(t.found), "side %d finds nothing", i)
	}
	return all
}
