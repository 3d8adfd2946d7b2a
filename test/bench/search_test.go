package bench_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/test/bench/corpus"
)

// compare is the figure for a percentile of two sides' times.
func compare(name string, percent int, hamlet, baseline timings) figure {
	return figure{
		name: fmt.Sprint(name, ", p", percent), unit: "ms",
		value: hamlet.percentile(percent), baseline: baseline.percentile(percent),
	}
}

func (f figure) faster(atLeast float64) figure {
	f.speedUp, f.atLeast = true, atLeast
	return f
}

func (f figure) within(atMost float64) figure {
	f.atMost = atMost
	return f
}

func suggestName(length int) string { return "suggest_answer, " + lengthNames[length] }

// searching compares search of the main community with stock Postgres.
func (r run) searching(stock baseline) {
	var figures []figure
	for _, c := range []struct {
		length, count int
		target        float64
	}{{oneLine, *shortCompared, 10}, {long, *longCompared, 30}} {
		t := timeInterleaved(r.tb, r.main.Questions(*seed+forBaseline, withWarmUp(c.count), c.length), r.main.ask, stock.ask)
		name := suggestName(c.length)
		figures = append(figures, compare(name, 50, t[0], t[1]).faster(c.target), compare(name, 95, t[0], t[1]).faster(0))
	}
	misspelt := r.main.Questions(*seed+forTypos, withWarmUp(*longCompared), oneLine)
	for i, question := range misspelt {
		longest := slices.MaxFunc(strings.Fields(question), func(x, y string) int { return len(x) - len(y) })
		letters := []rune(longest)
		misspelt[i] = strings.Replace(question, longest, string(slices.Delete(letters, len(letters)/2, len(letters)/2+1)), 1)
	}
	t := timeInterleaved(r.tb, misspelt, r.main.ask, stock.ask)
	figures = append(figures, compare("suggest_answer, one line, misspelt", 50, t[0], t[1]).faster(0))
	t = timeInterleaved(r.tb, r.main.Searches(*seed+forBaseline, withWarmUp(*queries)), r.main.search, stock.search)
	figures = append(figures,
		compare("search_community", 50, t[0], t[1]).faster(1),
		compare("search_community", 95, t[0], t[1]).faster(1),
		figure{name: "searches with the same total on both sides", unit: "%", value: sameTotals(t[0].found, t[1].found)},
	)
	if *dump == "" {
		figures = append(figures, topFiveFound(r.main, r.threads, 0)...)
	}
	heading := fmt.Sprintf("Searching %d posts: %d one-line questions, %d long ones, %d searches",
		r.main.Posts, *shortCompared, *longCompared, *queries)
	r.section(heading, "Postgres", figures...)
}

// sameTotals shows whether the two sides did the same work. In a phrase, Postgres takes a common word for any word.
func sameTotals(hamlet, stock []int) float64 {
	const maxTotal = 10_000
	capped := make([]int, len(stock))
	for i, total := range stock {
		capped[i] = min(total, maxTotal)
	}
	return percentAlike(hamlet, capped)
}

func percentAlike[T comparable](these, those []T) float64 {
	var alike float64
	for i := range these {
		if these[i] == those[i] {
			alike++
		}
	}
	return 100 * alike / float64(len(these))
}

func topFiveFound(c *community, threads corpus.Threads, target float64) (figures []figure) {
	questions := slices.Concat(c.Questions(*seed+forRanking, *ranked, oneLine), c.Questions(*seed+forRanking, *ranked, long))
	tops := rankExhaustively(threads, questions)
	for half, length := range []int{oneLine, long} {
		var found, all int
		for i := half * *ranked; i < (half+1)**ranked; i++ {
			found += tops[i].found(c.suggest(questions[i]))
			all += min(5, len(tops[i]))
		}
		name := "exhaustive top five found, " + lengthNames[length]
		figures = append(figures, figure{name: name, unit: "%", value: 100 * float64(found) / float64(all), atLeast: target})
	}
	return figures
}
