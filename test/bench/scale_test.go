package bench_test

import (
	"fmt"

	"github.com/hamlet/hamlet/test/bench/corpus"
)

// neighbours are the same small community twice: on the main site, and on one of its own.
// That lets their timings be interleaved, which measuring before and after an import would not.
type neighbours struct{ beside, alone *community }

func (r run) newNeighbours() neighbours {
	threads := corpus.First(*smallPosts, r.threads)
	n := neighbours{r.main.communityOf("small", threads), startSite(r.tb).communityOf("small", threads)}
	settle(r.tb, n.beside.DatabaseURL)
	settle(r.tb, n.alone.DatabaseURL)
	return n
}

func (r run) beside(n neighbours, largest *community) {
	var figures []figure
	measure := func(name string, queries []string, beside, alone side) {
		t := timeInterleaved(r.tb, queries, beside, alone)
		figures = append(figures, compare(name, 50, t[0], t[1]).within(1.5), compare(name, 95, t[0], t[1]).within(1.5))
	}
	querySeed := *seed + forSmall + uint64(largest.Posts)
	count := withWarmUp(*queries)
	for _, length := range []int{oneLine, long} {
		measure(suggestName(length), n.alone.Questions(querySeed, count, length), n.beside.ask, n.alone.ask)
	}
	measure("search_community", n.alone.Searches(querySeed, count), n.beside.search, n.alone.search)
	r.section(fmt.Sprintf("A community of %d posts beside one of %d", n.alone.Posts, largest.Posts), "Alone", figures...)
}

// growth times the main community before the large one is there to slow it.
func (r run) growth(hybrid bool) (large *community) {
	measure := func(c *community) (short, longer, keywords timings) {
		querySeed := *seed + forGrowth
		count := withWarmUp(*queries)
		return timeInterleaved(r.tb, c.Questions(querySeed, count, oneLine), c.ask)[0],
			timeInterleaved(r.tb, c.Questions(querySeed, count, long), c.ask)[0],
			timeInterleaved(r.tb, c.Searches(querySeed, count), c.search)[0]
	}
	shortBefore, longBefore, keywordsBefore := measure(r.main)
	var hybridShortBefore, hybridLongBefore timings
	if hybrid {
		hybridShortBefore, hybridLongBefore, _ = r.hybridTimes(r.main)
	}

	threads := corpus.Synthetic(*seed+1, *largePosts)
	large = r.main.newCommunity("large")
	large.fill(writeDump(r.tb, threads), sampleOf(r.tb, threads))
	settle(r.tb, large.DatabaseURL)
	short, longer, keywords := measure(large)

	linear := float64(large.Posts) / float64(r.main.Posts)
	figures := []figure{
		{name: "import until searchable", unit: "s", value: large.importTime.Seconds(), baseline: r.main.importTime.Seconds(), atMost: 1.3 * linear},
		compare(suggestName(oneLine), 50, short, shortBefore),
		compare(suggestName(oneLine), 95, short, shortBefore).within(4),
		compare(suggestName(long), 50, longer, longBefore),
		compare(suggestName(long), 95, longer, longBefore).within(4),
		compare("search_community", 50, keywords, keywordsBefore),
		compare("search_community", 95, keywords, keywordsBefore),
	}
	heading := fmt.Sprintf("A community of %d posts", large.Posts)
	r.section(heading, fmt.Sprint("At ", r.main.Posts), append(figures, topFiveFound(large, threads, 95)...)...)

	if hybrid {
		short, longer, memory := r.hybridTimes(large)
		r.section("The same with the model, and random vectors", fmt.Sprint("At ", r.main.Posts),
			compare(suggestName(oneLine), 50, short, hybridShortBefore),
			compare(suggestName(oneLine), 95, short, hybridShortBefore).within(4),
			compare(suggestName(long), 50, longer, hybridLongBefore),
			compare(suggestName(long), 95, longer, hybridLongBefore).within(4),
			memory)
	}
	return large
}
