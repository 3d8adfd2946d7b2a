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

// unplaced is all that the index learns of a text.
func unplaced(text string) []analysis.Word {
	words := append([]analysis.Word{}, analysis.Words(text)...)
	for i := range words {
		words[i].Start, words[i].End = 0, 0
	}
	return words
}

func TestEveryLetterIsFoundInAnyCaseAndComposition(t *testing.T) {
	t.Parallel()
	for r := range unicode.MaxRune {
		if !unicode.IsLetter(r) {
			continue
		}
		letter := string(r)
		for _, other := range []string{strings.ToUpper(letter), strings.ToLower(letter), norm.NFD.String(letter)} {
			if other != letter {
				assert.Equal(t, unplaced("x"+letter+"x"), unplaced("x"+other+"x"), "%+q and %+q", letter, other)
			}
		}
	}
}

func TestWidthAndSoftHyphensChangeNoWord(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	vocabulary := strings.Fields("the Not rotating KEYS generously sha256 404 skies c I connections")
	gaps := []string{" ", "-", "_", "::", ", ", "/"}
	for range 2000 {
		var plain, disguised string
		for range 1 + random.IntN(5) {
			word, gap := vocabulary[random.IntN(len(vocabulary))], gaps[random.IntN(len(gaps))]
			for _, r := range word {
				disguised += []string{string(r), string(r - 'a' + 'ａ'), string(r) + "\u00ad"}[random.IntN(3)]
			}
			plain, disguised = plain+word+gap, disguised+gap
		}
		require.Equal(t, unplaced(plain), unplaced(disguised), "%+q", disguised)
	}
}

// scripts are runs of characters that the analyser treats differently, each from its first to its last.
var scripts = [][2]rune{
	{' ', '~'},
	{'a', 'z'},
	{'À', 'ž'},
	{0x300, 0x314},
	{'Α', 'ω'},
	{'А', 'я'},
	{0x5b0, 0x5ea},
	{0x621, 0x669},
	{0x901, 0x94d},
	{0xe01, 0xe4e},
	{0x200b, 0x201f},
	{'ぁ', 'ー'},
	{'一', '丿'},
	{'가', '갛'},
	{'！', 'ﾟ'},
}

func mixedText(random *rand.Rand) string {
	var text []rune
	for range random.IntN(6) {
		script := scripts[random.IntN(len(scripts))]
		for range 1 + random.IntN(4) {
			text = append(text, script[0]+random.Int32N(script[1]-script[0]+1))
		}
	}
	return string(text)
}

func TestMixedScripts(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		text := mixedText(random)
		checkWords(t, text)
		checkSpellings(t, text)
		checkContext(t, text, mixedText(random))
	}
}

func FuzzSpellings(f *testing.F) {
	for _, seed := range []string{"Café's C++ v1.2", "İstanbul Straße ΟΔΟΣ", "한글 ガス ｶﾞｽ", "max_Connections"} {
		f.Add(seed)
	}
	f.Fuzz(checkSpellings)
}

// checkSpellings checks that a query finds a post however either was typed.
func checkSpellings(t *testing.T, text string) {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, " ")
	}
	want := unplaced(text)
	for name, respell := range map[string]func(string) string{
		"upper case": strings.ToUpper, "lower case": strings.ToLower, "composing": norm.NFC.String, "decomposing": norm.NFD.String,
	} {
		require.Equal(t, want, unplaced(respell(text)), "%s changes %+q", name, text)
	}
}

func FuzzContext(f *testing.F) {
	f.Add("c++ it's go1.", "22 上海")
	f.Add("上\xff", "\u0301s")
	f.Fuzz(checkContext)
}

// checkContext checks that a word's term does not depend on what stands around it, so that a post's own words find it.
func checkContext(t *testing.T, text, next string) {
	require.Equal(t, append(unplaced(text), unplaced(next)...), unplaced(text+" "+next),
		"a space does not separate %+q from %+q", text, next)
	for i, word := range analysis.Words(text) {
		require.Equal(t, word, analysis.English.Skim(text, word.Term[:1]).Words[i], "skimming misses it in %+q", text)
		alone := text[word.Start:word.End]
		require.Equal(t, []string{word.Term}, slices.Collect(analysis.Terms(analysis.Words(alone))), "%+q in %+q", alone, text)
	}
}
