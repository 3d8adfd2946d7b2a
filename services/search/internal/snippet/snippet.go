// Package snippet picks the passage of a text that best shows why it matched.
package snippet

import (
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

const (
	// In bytes, since scripts that need more of them for a character also say more with it.
	width  = 280
	leadIn = 60

	ellipsis = "…"
)

// Highlighter makes the snippets of one query.
type Highlighter struct {
	phrases map[string][][]analysis.Word // by first term
}

// Mark has the highlighter mark these words wherever they stand together.
func (h *Highlighter) Mark(phrase ...analysis.Word) {
	if h.phrases == nil {
		h.phrases = map[string][][]analysis.Word{}
	}
	first := phrase[0].Term
	if !slices.ContainsFunc(h.phrases[first], func(known []analysis.Word) bool { return sameTerms(known, phrase) }) {
		h.phrases[first] = append(h.phrases[first], phrase)
	}
}

// Snippet returns one line of HTML, in which <mark> is the only tag. If nothing matches, it is the text's start.
func (h *Highlighter) Snippet(text string) string {
	text = oneLine(text)
	words := analysis.Words(text)
	matches := h.matches(words)
	start, end := passage(text, words, densest(matches))

	var out strings.Builder
	out.Grow(2 * width)
	if start > 0 {
		out.WriteString(ellipsis)
	}
	at := start
	for _, mark := range merge(matches, start, end) {
		out.WriteString(html.EscapeString(text[at:mark.Start]))
		out.WriteString("<mark>" + html.EscapeString(text[mark.Start:mark.End]) + "</mark>")
		at = mark.End
	}
	out.WriteString(html.EscapeString(text[at:end]))
	if end < len(text) {
		out.WriteString(ellipsis)
	}
	return out.String()
}

// oneLine trims a text, and makes each run of white space in it one space.
func oneLine(text string) string {
	line := make([]byte, 0, 1+len(text))
	for field := range strings.FieldsSeq(text) {
		line = append(append(line, ' '), field...)
	}
	return string(line[min(1, len(line)):])
}

// matches keeps a word's bond only where its neighbour matches too.
func (h *Highlighter) matches(words []analysis.Word) []analysis.Word {
	var matches []analysis.Word
	until, previous := 0, -1
	for i, word := range words {
		for _, phrase := range h.phrases[word.Term] {
			if end := i + len(phrase); end <= len(words) && sameTerms(words[i:end], phrase) {
				until = max(until, end)
			}
		}
		if i < until {
			if previous != i-1 {
				word.Bond = analysis.Apart
			}
			matches, previous = append(matches, word), i
		}
	}
	return matches
}

// densest returns the offset of the first match that has the most different ones close behind it.
func densest(matches []analysis.Word) (offset int) {
	inView, most, next := map[string]int{}, 0, 0
	for i, first := range matches {
		for ; next < len(matches) && (next == i || matches[next].End <= first.Start+width-leadIn); next++ {
			inView[matches[next].Term]++
		}
		if len(inView) > most {
			most, offset = len(inView), first.Start
		}
		if inView[first.Term]--; inView[first.Term] == 0 {
			delete(inView, first.Term)
		}
	}
	return offset
}

// passage starts a little before focus, and cuts between words where it can.
func passage(text string, words []analysis.Word, focus int) (start, end int) {
	if earliest := min(focus-leadIn, len(text)-width); earliest > 0 {
		start = words[slices.IndexFunc(words, func(word analysis.Word) bool { return word.Start >= earliest })].Start
	}
	limit := start + width
	if limit >= len(text) {
		return start, len(text)
	}
	for _, word := range slices.Backward(words) {
		if word.Start >= focus && word.End <= limit {
			return start, word.End
		}
	}
	for !utf8.RuneStart(text[limit]) && limit > start {
		limit--
	}
	return start, limit
}

// merge keeps the matches within a passage, and makes one mark of max_connections or 上海.
func merge(matches []analysis.Word, start, end int) []analysis.Word {
	var marks []analysis.Word
	for _, match := range matches {
		match.End = min(match.End, end)
		switch {
		case match.Start < start || match.Start >= end:
		case match.Bond != analysis.Apart && len(marks) > 0:
			marks[len(marks)-1].End = match.End
		default:
			marks = append(marks, match)
		}
	}
	return marks
}

func sameTerms(x, y []analysis.Word) bool {
	return slices.EqualFunc(x, y, func(x, y analysis.Word) bool { return x.Term == y.Term })
}
