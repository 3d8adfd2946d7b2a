package analysis

import (
	"slices"
	"strings"
	"unicode"
)

// Spellings returns a query phrase as typed, followed by the other ways in which a post may spell it. Together with the
// aliases and subwords of [Language.Analyse], this lets either spelling find the other. It ignores case.
func (l Language) Spellings(text string) [][]Word {
	words := l.Words(text)
	if len(words) == 0 {
		return nil
	}
	spellings := [][]Word{words}
	for _, other := range [][]Word{l.Words(joined(text, words)), l.Words(split(text, words)), l.plain(text, words)} {
		if len(other) > 0 && !slices.ContainsFunc(spellings, func(known []Word) bool { return SameTerms(known, other) }) {
			spellings = append(spellings, other)
		}
	}
	return spellings
}

// joined turns wi-fi into wifi, and 16 GB into 16GB.
func joined(text string, words []Word) string {
	var out strings.Builder
	at := 0
	for i := 1; i < len(words); i++ {
		before, word := words[i-1], words[i]
		isUnit := text[before.End:word.Start] == " " && strings.TrimFunc(before.Term, unicode.IsDigit) == ""
		if (word.Bond == Hyphenated || isUnit) && !areNumbers(text, before, word) {
			out.WriteString(text[at:before.End])
			at = word.Start
		}
	}
	return out.String() + text[at:]
}

// split turns 16GB into 16 GB, and 0x1F into 1F.
func split(text string, words []Word) string {
	var out strings.Builder
	at := 0
	for _, word := range words {
		written := text[word.Start:word.End]
		if hexadecimal.MatchString(written) {
			out.WriteString(text[at:word.Start])
			at = word.Start + len("0x")
		} else if boundary := numberBoundary(written); boundary > 0 {
			out.WriteString(text[at:word.Start+boundary] + " ")
			at = word.Start + boundary
		}
	}
	return out.String() + text[at:]
}

// plain returns the words as typed without diacritics.
func (l Language) plain(text string, words []Word) []Word {
	words = slices.Clone(words)
	for i, word := range words {
		if term := l.grammar().lookUp(text[word.Start:word.End]).plainTerm; term != "" {
			words[i].Term = term
		}
	}
	return words
}
