package markdown_test

import (
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/text/markdown"
)

// pattern is a text that can be made to any length: its start, one unit many times, its middle, and another unit.
type pattern struct{ start, first, middle, second string }

func (p pattern) ofLength(length int) string {
	return p.start + strings.Repeat(p.first, length/2/len(p.first)) + p.middle + strings.Repeat(p.second, length/2/len(p.second))
}

// These grow with the square of their length in the parser alone.
var costlyPatterns = []pattern{
	{"", "- ", "a", "\n"},
	{"", ">", "", ">"},
	{"", "\n![", "www.", "](_"},
	{"", "[`]`", "", "]"},
	{"", "\\```", "", "\\```"},
	{"", "[\n](", "", "[\n]("},
	{"", "[a]: /\n", "", "[a]: /\n"},
	{strings.Repeat("|a", 600) + "|\n" + strings.Repeat("|-", 600) + "|\n", "a\n", "", "a\n"},
	{"[a]: /", "x", "\n\n", "[a] "},
	{"[a]: /x '", "x", "'\n\n", "[a] "},
}

func randomPatterns(count int) (patterns []pattern) {
	random := rand.New(rand.NewPCG(3, 4))
	some := func(minCount, maxCount int) (text string) {
		for range minCount + random.IntN(maxCount-minCount+1) {
			text += markup[random.IntN(len(markup))]
		}
		return text
	}
	for range count {
		patterns = append(patterns, pattern{some(0, 2), some(1, 4), "a" + some(0, 2), some(1, 3)})
	}
	return patterns
}

// FuzzGrowth is not parallel, since it counts all that the process allocates.
func FuzzGrowth(f *testing.F) {
	for _, p := range append(randomPatterns(100), costlyPatterns...) {
		f.Add(p.start, p.first, p.middle, p.second)
	}
	f.Fuzz(func(t *testing.T, start, first, middle, second string) {
		// Highlighting is bounded by time instead.
		if first == "" || second == "" || regexp.MustCompile("(```|~~~)[ \t]*\\w").MatchString(start+first+first+middle+second+second) {
			return
		}
		const maxHTML, maxAllocated = 40, 2000 // bytes for each one of the source
		source := pattern{start, first, middle, second}.ofLength(30_000)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		html := post(t, source)
		markdown.Dropped(source)
		runtime.ReadMemStats(&after)
		require.Less(t, len(html), maxHTML*len(source))
		require.Less(t, int(after.TotalAlloc-before.TotalAlloc), maxAllocated*len(source))
	})
}

// BenchmarkGrowth reports the costliest of many texts of the greatest length, against prose and against a tenth of itself.
func BenchmarkGrowth(b *testing.B) {
	const longest = 65_000
	fastest := func(source string) time.Duration {
		best := time.Hour
		for range 3 {
			start := time.Now()
			post(b, source)
			best = min(best, time.Since(start))
		}
		return best
	}
	for b.Loop() {
		var worst time.Duration
		var costliest pattern
		for _, p := range append(randomPatterns(1000), costlyPatterns...) {
			if took := fastest(p.ofLength(longest)); took > worst {
				worst, costliest = took, p
			}
		}
		prose := pattern{"", "Some *plain* words, and `code`.\n\n", "", "A [link](https://example.com) in a sentence.\n"}
		b.Logf("the costliest is %q", costliest)
		b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		b.ReportMetric(float64(worst)/float64(fastest(prose.ofLength(longest))), "x-prose")
		b.ReportMetric(float64(worst)/float64(fastest(costliest.ofLength(longest/10))), "x-a-tenth")
	}
}
