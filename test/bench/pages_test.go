package bench_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/internal/platform/component"
)

// pages times the costliest pages against prose, and then floods a dedicated gateway with requests for them.
func (r run) pages() {
	c := startSite(r.tb).newCommunity("pages")
	view := func(path string) float64 {
		start := time.Now()
		response, err := c.Operator.Get(path)
		require.NoError(r.tb, err)
		require.Equal(r.tb, http.StatusOK, response.Status)
		return time.Since(start).Seconds() * 1000
	}
	later := func(path string) float64 {
		// Highlighting is limited per view, so several views are needed to fill the cache.
		for range 5 {
			view(path)
		}
		timeView := func(path string) int { return int(view(path)) + 1 }
		return timeInterleaved(r.tb, slices.Repeat([]string{path}, 50), timeView)[0].percentile(50)
	}
	const sentence = "The build stalls at the *linker*, unless `cache` is cleared first.\n"
	prose := func(length int) string { return strings.Repeat(sentence, length/len(sentence)) }
	thread := func(post string, count int) string { return c.Operator.NewThread(c.slug, post, count) }

	view(thread(prose(1000), 1))
	nested := strings.Repeat("- ", 16_250) + "a" + strings.Repeat("\n", 32_497) + "b"
	highlighted := "```go\n" + strings.Repeat("if err := run(ctx, \"name\", 42); err != nil { return err }\n", 30) + "```\n"
	nestedTime := view(thread(nested, 1))
	nestedBaseline := view(thread(prose(len(nested)), 1))
	codeTime := later(thread(highlighted, 80))
	codeBaseline := later(thread(prose(len(highlighted)), 80))
	r.section("Pages", "As much prose",
		figure{name: "a post nested 16,250 deep, first view", unit: "ms", value: nestedTime, baseline: nestedBaseline, atMost: 3},
		figure{name: "80 replies of code, seen before", unit: "ms", value: codeTime, baseline: codeBaseline, atMost: 3})

	var served atomic.Int32
	var views sync.WaitGroup
	paths := c.Operator.CostlyPages(c.slug)
	for n := range 600 {
		views.Go(func() {
			response, err := c.Operator.Get(paths[n%len(paths)])
			if assert.NoError(r.tb, err) && response.Status != http.StatusTooManyRequests &&
				assert.Equal(r.tb, http.StatusOK, response.Status) {
				served.Add(1)
			}
		})
	}
	views.Wait()
	r.section("600 views of the costliest pages at once", "",
		figure{name: "served, the rest being refused", unit: "%", value: 100 * float64(served.Load()) / 600},
		figure{name: "peak memory of the gateway", unit: "MB", value: c.peakMegabytes(component.Gateway), atMost: 256})
}
