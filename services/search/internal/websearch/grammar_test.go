package websearch_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

func keywordOf(text string) websearch.Keyword {
	return websearch.Keyword{Text: text, Spellings: analysis.English.Spellings(text)}
}

// typist makes up a query, and writes it in any of the ways that mean it.
type typist struct{ *rand.Rand }

func (t typist) oneOf(choices ...string) string { return choices[t.IntN(len(choices))] }

func (t typist) gap() string { return t.oneOf(" ", "  ", "\n", "\u3000", ", ", ";", "、") }

func (t typist) keyword() string {
	return t.oneOf("fox", "Dens", "c++", "上海", "max_connections", "do_while", "real-time", "v1.2.3", "café", "orange", "either/order")
}

func (t typist) phrase() (phrase websearch.Keyword, written string) {
	if t.IntN(2) == 0 {
		written = t.keyword()
		return keywordOf(written), written
	}
	for range 1 + t.IntN(3) {
		written += t.oneOf(t.keyword(), "-"+t.keyword(), "or", "the") + t.gap()
	}
	return keywordOf(written), t.oneOf(`"`, "“", "«", "「") + written + t.oneOf(`"`, "”", "»", "」")
}

func (t typist) alternative() (alternative websearch.Alternative, written string) {
	for len(alternative.Required) == 0 || t.IntN(2) == 0 {
		switch phrase, text := t.phrase(); t.IntN(4) {
		case 0:
			alternative.Excluded, written = append(alternative.Excluded, phrase), written+"-"+text
		case 1:
			written += t.oneOf("the", "How", "!!!", "-", `""`)
		default:
			alternative.Required, written = append(alternative.Required, phrase), written+text
		}
		written += t.gap()
	}
	return alternative, written
}

func TestAQueryIsReadAsItWasMeant(t *testing.T) {
	t.Parallel()
	typist := typist{rand.New(rand.NewPCG(5, 6))}
	for range 3000 {
		var want websearch.Query
		var sides []string
		for range 1 + typist.IntN(3) {
			alternative, written := typist.alternative()
			want, sides = append(want, alternative), append(sides, written)
		}
		text := strings.Join(sides, typist.oneOf("or", "OR", "Or")+typist.gap())
		require.Equal(t, want, websearch.Parse(analysis.English, text), text)
	}
}

func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{`a "b c" or -d`, "the or -", "--x,c++ -上海", "it's \xff", "-«or»"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkNoWordIsInvented(t, text)
		checkQuotesDisarm(t, text)
	})
}

func checkNoWordIsInvented(t *testing.T, text string) {
	typed := slices.Collect(analysis.Terms(analysis.Words(text)))
	for _, alternative := range websearch.Parse(analysis.English, text) {
		var words []analysis.Word
		for _, keyword := range slices.Concat(alternative.Required, alternative.Excluded) {
			words = append(words, keyword.Spellings[0]...)
		}
		for term := range analysis.Terms(words) {
			i := slices.Index(typed, term)
			require.GreaterOrEqual(t, i, 0, "%+q has %q less often than its query", text, term)
			typed = slices.Delete(typed, i, i+1)
		}
	}
}

// checkQuotesDisarm checks that nothing between quotes is syntax.
func checkQuotesDisarm(t *testing.T, text string) {
	text = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`"“”„‟«»＂「」`, r) {
			return ' '
		}
		return r
	}, text)
	phrases, fox := []websearch.Keyword{keywordOf(text)}, []websearch.Keyword{keywordOf("fox")}
	if len(phrases[0].Spellings) == 0 {
		require.Empty(t, websearch.Parse(analysis.English, `"`+text+`"`), "%+q", text)
		return
	}
	want := websearch.Query{{Required: phrases}, {Required: fox, Excluded: phrases}}
	require.Equal(t, want, websearch.Parse(analysis.English, `"`+text+`" or fox -"`+text), "%+q", text)
}
