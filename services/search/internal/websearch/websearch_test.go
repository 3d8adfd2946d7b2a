package websearch_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

// parse shows a query with each phrase in brackets, and a bar between alternatives.
func parse(text string) string {
	show := func(sign string, keywords []websearch.Keyword) (shown string) {
		for _, keyword := range keywords {
			shown += sign + "[" + strings.Join(slices.Collect(analysis.Terms(keyword.Spellings[0])), " ") + "]"
		}
		return shown
	}
	var alternatives []string
	for _, alternative := range websearch.Parse(analysis.English, text) {
		alternatives = append(alternatives, show("", alternative.Required)+show("-", alternative.Excluded))
	}
	return strings.Join(alternatives, " | ")
}

func TestParse(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`red fox`:              "[red][fox]",
		`red,fox`:              "[red][fox]",
		`"red fox" den`:        "[red fox][den]",
		`“red fox”`:            "[red fox]",
		`« red fox »`:          "[red fox]",
		`den "red fox`:         "[den][red fox]",
		`red fox OR wolf`:      "[red][fox] | [wolf]",
		`red "or" wolf`:        "[red][or][wolf]",
		`or fox or or wolf or`: "[fox] | [wolf]",
		`or`:                   "[or]",
		`fox -red -"big den"`:  "[fox]-[red]-[big den]",
		`fox - red`:            "[fox][red]",
		`push --force`:         "[push][forc]",
		`real-time`:            "[real time]",
		`how do I run it`:      "[run]",
		`the who`:              "[the][who]",
		`"not null"`:           "[not null]",
		`rust do_while`:        "[rust][do while]",
		`fox or -red`:          "[fox]",
		`-docker`:              "",
		`!!! "" -`:             "",
	} {
		assert.Equal(t, want, parse(text), text)
	}
}

var pieces = []string{"fox", "dens", "the", "c++", "上海", "a_b", "or", "OR", `"`, `"`, "-", "-", "!", ",", " ", " ", " ", " "}

func TestProperties(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		var text string
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkQuery(t, text)
		want := parse(text)
		require.Equal(t, want, parse(strings.ReplaceAll(text, `"`, "”")), "curly quotes change %q", text)
		require.Equal(t, want, parse(" "+strings.ReplaceAll(text, " ", "\t\u00a0")+"\n"), "spacing changes %q", text)
		if strings.Count(text, `"`)%2 == 1 {
			require.Equal(t, want, parse(text+`"`), "closing the quote changes %q", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`a "b c" or -d`, `-"`, "“\xff", "or or", "--x -上海"} {
		f.Add(seed)
	}
	f.Fuzz(checkQuery)
}

// checkQuery checks the invariants that keep a query from reading the whole index, or from having an empty phrase.
func checkQuery(t *testing.T, text string) {
	for _, alternative := range websearch.Parse(analysis.English, text) {
		require.NotEmpty(t, alternative.Required, text)
		for _, keyword := range slices.Concat(alternative.Required, alternative.Excluded) {
			require.NotEmpty(t, keyword.Spellings, text)
			for _, phrase := range keyword.Spellings {
				require.NotEmpty(t, phrase, text)
			}
		}
	}
}
