package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxTermBytes keeps a SHA-512 in hexadecimal whole, and a term far below what Postgres can index.
const maxTermBytes = 128

// optionalMarks are those that writers often leave out. Others, such as Hindi's vowels, make a different word.
var optionalMarks = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic accents
	{Lo: 0x0591, Hi: 0x05c7, Stride: 1}, // Hebrew points
	{Lo: 0x064b, Hi: 0x0652, Stride: 1}, // Arabic vowels
}}

// plainLetters covers the letters that Unicode does not decompose.
var plainLetters = strings.NewReplacer("œ", "oe", "æ", "ae", "ø", "o", "ł", "l", "đ", "d", "ı", "i")

func normalise(word string) (term string, common bool) {
	folded := fold(word)
	if len(folded) > maxTermBytes {
		return strings.ToValidUTF8(folded[:maxTermBytes], ""), false
	}
	return stem(folded), commonWords[folded]
}

// fold removes the differences of case, accent and width.
func fold(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(word)
	}
	bare := strings.Map(func(r rune) rune {
		if !unicode.In(r, unicode.L, unicode.Nd, unicode.M) ||
			unicode.In(r, optionalMarks, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(word)))
	// cases.Fold swaps Cherokee's two cases, and does not join them.
	return norm.NFC.String(plainLetters.Replace(strings.ToLower(bare)))
}

// stem knows only English. A word of another language at worst loses an ending, alike in a post and in a query.
func stem(word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
