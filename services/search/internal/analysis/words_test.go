package analysis_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

func terms(text string) string {
	return strings.Join(slices.Collect(analysis.Terms(analysis.Words(text))), " ")
}

func TestWords(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Running DOGS":               "run dog",
		"c++, C# and c":              "c++ c# and c",
		"c++17 a#b c#语言":             "c++ 17 a b c# 语 言",
		"List<String>":               "list string",
		"/etc/nginx/nginx.conf":      "etc nginx nginx conf",
		"v1.2.3 go1.22 utf8.Valid":   "v 1 2 3 go 1 22 utf8 valid",
		"the user’s key":             "the user key",
		"l'œuvre à Noël":             "l oeuvr a noel",
		"Straße ＡＢＣ ﬁn":              "strass abc fin",
		"hy\u00adphen zero\u200bgap": "hyphen zero gap",
		"docker容器":                   "docker 容 器",
		"ｶﾞｰ ガー":                     "ガ ー ガ ー",
		"हिंदी Привет":               "हिंदी привет",
		"!!! 🤔 \u3164":               "",
	} {
		assert.Equal(t, want, terms(text), text)
	}
}

func TestPairs(t *testing.T) {
	t.Parallel()
	words := analysis.Words("max_connections, real-time a/b std::vec 在上海，东")
	assert.Equal(t, []string{"max_connect", "std_vec", "在_上", "上_海"}, slices.Collect(analysis.Pairs(words, analysis.Fused)))
	assert.Contains(t, slices.Collect(analysis.Pairs(words, analysis.Hyphenated)), "real_time")
}

func TestContentWords(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"Why doesn't the build work?": {"build", "work"},
		"The Who":                     {"the", "who"},
	} {
		assert.Equal(t, want, slices.Collect(analysis.Terms(analysis.ContentWords(analysis.Words(text)))), text)
	}
}

var pieces = []string{
	"cache", "Tests", "the", "c", "v1", "23", "café", "Ångström", "ПРИВЕТ", "йод", "한글", "上海", "ガス", "ภาษา", "हिंदी",
	"++", "#", ".", "_", "-", "::", "'s", " ", " ", "\n", "<", "\\", "🤔",
}

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestProperties(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text, other := randomText(random), randomText(random)
		checkWords(t, text)
		require.Equal(t, terms(text), terms(strings.ToUpper(text)), "case changes %q", text)
		require.Equal(t, terms(text), terms(norm.NFD.String(text)), "decomposing changes %q", text)
		require.Equal(t, strings.TrimSpace(terms(text)+" "+terms(other)), terms(text+" "+other),
			"a space does not separate %q from %q", text, other)
	}
}

func FuzzWords(f *testing.F) {
	for _, seed := range append(pieces, "\xff\xfe", "ﷺ ŉ ᾈ", strings.Repeat("é語", 200), strings.Repeat("я", 200)) {
		f.Add(seed)
	}
	f.Fuzz(checkWords)
}

// checkWords checks the invariants on which snippets and the index rely.
func checkWords(t *testing.T, text string) {
	end := 0
	for i, word := range analysis.Words(text) {
		require.True(t, end <= word.Start && word.Start < word.End && word.End <= len(text), "%+v is out of place in %q", word, text)
		require.True(t, utf8.ValidString(text[word.Start:word.End]) || !utf8.ValidString(text), "%+v splits a character of %q", word, text)
		require.True(t, word.Term != "" && len(word.Term) <= 128, "%+v in %q", word, text)
		require.False(t, strings.ContainsFunc(word.Term, func(r rune) bool {
			return r != '+' && r != '#' && !unicode.In(r, unicode.L, unicode.Nd, unicode.M)
		}), "%+v in %q", word, text)
		require.True(t, i > 0 || word.Bond == analysis.Apart, "the first word of %q has a bond", text)
		end = word.End
	}
}
