package analysis

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxTermBytes fits a SHA-512 in hexadecimal, and is far below what Postgres can index.
const maxTermBytes = 128

// optionalMarks are those that writers often leave out. Others, such as Hindi's vowels, make a different word.
var optionalMarks = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic accents
	{Lo: 0x0591, Hi: 0x05c7, Stride: 1}, // Hebrew points
	{Lo: 0x064b, Hi: 0x0652, Stride: 1}, // Arabic vowels
}}

// plainLetters covers the letters that Unicode does not decompose.
var plainLetters = strings.NewReplacer("œ", "oe", "æ", "ae", "ø", "o", "ł", "l", "đ", "d", "ı", "i")

// plainArabic drops the hamza, the madda and the tatweel, and gives one form to the letters and digits
// that Arabic and Persian keyboards type differently.
var plainArabic = strings.NewReplacer(
	"أ", "ا", "إ", "ا", "آ", "ا", "ٱ", "ا", "ؤ", "و", "ئ", "ي", "ى", "ي", "ی", "ي", "ک", "ك", "ة", "ه", "ۀ", "ه",
	"\u0640", "", "\u0653", "", "\u0654", "", "\u0655", "", "\u0670", "",
	"٠", "0", "١", "1", "٢", "2", "٣", "3", "٤", "4", "٥", "5", "٦", "6", "٧", "7", "٨", "8", "٩", "9",
	"۰", "0", "۱", "1", "۲", "2", "۳", "3", "۴", "4", "۵", "5", "۶", "6", "۷", "7", "۸", "8", "۹", "9",
)

// normalise returns a word's term and, if it differs, the term of the same word typed without diacritics.
// They can differ because a stemmer relies on diacritics to recognise an ending.
func (g *grammar) normalise(word string) (term, plainTerm string, stopWord bool) {
	folded := fold(word)
	if len(folded) > maxTermBytes {
		return strings.ToValidUTF8(folded[:maxTermBytes], ""), "", false
	}
	if g.nonLatin && isASCII(folded) {
		g = grammars[English]
	}
	if isASCII(word) {
		return g.term(folded), "", g.isStopWord(folded)
	}
	marked, plain := folded, plainArabic.Replace(folded)
	if g != grammars[English] {
		marked = foldCase(word)
	}
	term, plainTerm = g.term(marked), g.term(plain)
	if plainTerm == term {
		plainTerm = ""
	}
	return term, plainTerm, g.isStopWord(plain)
}

// term stems a word, unless it has digits. A foreign word may lose an ending, which is harmless: posts and queries lose the same.
func (g *grammar) term(word string) string {
	if strings.ContainsFunc(word, unicode.IsDigit) || g == grammars[English] && !isASCII(word) {
		return fold(word)
	}
	return cmp.Or(fold(g.stem(word)), fold(word))
}

// fold removes the differences of case, accent and width.
func fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(optionalMarks, r) {
			return -1
		}
		return r
	}, decomposeLower(word))
	return norm.NFC.String(plainLetters.Replace(bare))
}

// foldCase removes the differences of case and width.
func foldCase(word string) string {
	// Lowering Turkish İ leaves its dot as an accent.
	return norm.NFC.String(strings.ReplaceAll(decomposeLower(word), "i\u0307", "i"))
}

func decomposeLower(word string) string {
	visible := strings.Map(func(r rune) rune {
		if !unicode.In(r, unicode.L, unicode.Nd, unicode.M) ||
			unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(word)))
	// cases.Fold swaps Cherokee's two cases, and does not join them.
	return strings.ToLower(visible)
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf })
}
