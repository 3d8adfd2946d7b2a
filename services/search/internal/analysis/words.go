// Package analysis turns text into terms. Documents and queries go through the same code,
// so any change to the terms must raise db.Format, which rebuilds every index.
package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Word is a run of letters and digits, or one character of a script that puts no spaces between words.
type Word struct {
	// Term is the word as it is indexed. It is never empty, and holds only letters, digits, marks, + and #.
	Term string
	// Start and End are byte offsets into the text.
	Start, End int
	// StopWord is set for words such as "the".
	StopWord bool
	// Bond ties the word to the one before it.
	Bond Bond
}

// Bond says how closely two neighbouring words belong together.
type Bond uint8

// The bonds, from none to the closest.
const (
	Apart      Bond = iota
	Hyphenated      // real-time, which others write with a space
	Fused           // max_connections, json.Unmarshal, std::vec, 上海
)

// Words splits English text into its words.
func Words(text string) []Word { return English.Words(text) }

// Words splits text into its words.
func (l Language) Words(text string) []Word { return l.words(text, nil) }

// words leaves a word as it is written if skip says so.
func (l Language) words(text string, skip func(written string) bool) []Word {
	const usualBytesPerWord = 5
	g := l.grammar()
	var words []Word
	for at := nextWord(text, 0); at < len(text); at = nextWord(text, at) {
		word := Word{Start: at, End: at + wordLength(text[at:])}
		if word.Term = text[word.Start:word.End]; skip == nil || !skip(word.Term) {
			known := g.lookUp(word.Term)
			word.Term, word.StopWord = known.term, known.stopWord
		}
		if sign := languageSign(word.Term, text[word.End:]); sign != "" {
			word.Term += sign
			word.StopWord = false
			word.End += len(sign)
		}
		at = word.End + possessiveLength(text[word.End:])
		if word.Term == "" {
			continue
		}
		if words == nil {
			words = make([]Word, 0, 1+len(text)/usualBytesPerWord)
		} else {
			word.Bond = bond(text, words[len(words)-1], word)
		}
		words = append(words, word)
	}
	return words
}

// nextWord returns the offset of the first letter or digit from at on, or else the text's length.
func nextWord(text string, at int) int {
	for i, r := range text[at:] {
		if r < utf8.RuneSelf && inASCIIWord[r] || r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return at + i
		}
	}
	return len(text)
}

// inASCIIWord is continuesWord for ASCII bytes, precomputed to avoid Unicode table look-ups.
var inASCIIWord = func() (table [256]bool) {
	for r := range rune(utf8.RuneSelf) {
		table[r] = continuesWord(r)
	}
	return table
}()

// wordLength returns the length in bytes of the text's first word.
func wordLength(text string) int {
	end := 0
	for end < len(text) && inASCIIWord[text[end]] {
		end++
	}
	if end == 0 && isUnspaced(firstRune(text)) {
		rest := text[norm.NFKC.NextBoundaryInString(text, true):]
		return len(text) - len(strings.TrimLeftFunc(rest, isAttached))
	}
	if end < len(text) && text[end] >= utf8.RuneSelf {
		end = len(text) - len(strings.TrimLeftFunc(text[end:], continuesWord))
	}
	// The version in v1.2.3 or go1.22 starts a word of its own.
	if end < len(text) && text[end] == '.' && unicode.IsDigit(firstRune(text[end+1:])) {
		if name := strings.TrimRightFunc(text[:end], unicode.IsDigit); name != "" {
			return len(name)
		}
	}
	return end
}

// languageSign returns the suffix that distinguishes c++ and c# from c.
func languageSign(term, rest string) string {
	if len(term) != 1 || !unicode.IsLetter(rune(term[0])) {
		return ""
	}
	for _, sign := range []string{"++", "#"} {
		if after, found := strings.CutPrefix(rest, sign); found {
			if next := firstRune(after); !unicode.IsLetter(next) || isUnspaced(next) {
				return sign
			}
		}
	}
	return ""
}

func possessiveLength(rest string) int {
	apostrophe, size := utf8.DecodeRuneInString(rest)
	if apostrophe != '\'' && apostrophe != '’' {
		return 0
	}
	if s := firstRune(rest[size:]); s != 's' && s != 'S' || continuesWord(firstRune(rest[size+1:])) {
		return 0
	}
	return size + 1
}

func bond(text string, before, word Word) Bond {
	switch text[before.End:word.Start] {
	case "-":
		return Hyphenated
	case "_", "__", ".", "::":
		return Fused
	case "":
		if isUnspaced(firstRune(text[before.Start:])) && isUnspaced(firstRune(text[word.Start:])) {
			return Fused
		}
	}
	return Apart
}

func continuesWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isUnspaced(r) || isAttached(r)
}

// isAttached is true of accents, and of invisible characters such as the soft hyphen.
func isAttached(r rune) bool {
	const zeroWidthSpace = '\u200b'
	return r >= utf8.RuneSelf && r != zeroWidthSpace && unicode.In(r, unicode.M, unicode.Cf)
}

// isUnspaced includes Korean, which has spaces but joins particles to its words.
func isUnspaced(r rune) bool {
	const longVowel, halfWidthLongVowel = 'ー', 'ｰ'
	return r >= utf8.RuneSelf && (r == longVowel || r == halfWidthLongVowel ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
