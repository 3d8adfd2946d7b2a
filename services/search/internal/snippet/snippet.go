// Package snippet picks the passage of a text that best shows why it matched.
package snippet

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
)

const (
	// These are in bytes, since scripts with more bytes per character also say more per character.
	width  = 280
	leadIn = 60

	ellipsis = "…"
)

// Highlighter makes the snippets of one query.
type Highlighter struct {
	phrases  map[string][][]analysis.Word // by first term
	initials string
}

// Mark adds a phrase to highlight.
func (h *Highlighter) Mark(phrase ...analysis.Word) {
	if h.phrases == nil {
		h.phrases = map[string][][]analysis.Word{}
	}
	for _, word := range phrase {
		h.initials += word.Term[:1]
	}
	first := phrase[0].Term
	if !slices.ContainsFunc(h.phrases[first], func(known []analysis.Word) bool { return analysis.SameTerms(known, phrase) }) {
		h.phrases[first] = append(h.phrases[first], phrase)
	}
}

// Snippet returns one line of HTML, in which <mark> is the only tag. If nothing matches, it is the text's start.
// The language is that of the document's index.
func (h *Highlighter) Snippet(language analysis.Language, markdown string) string {
	text := oneLine(plaintext.Of(markdown))
	analysed := language.Skim(text, h.initials)
	matches := h.matchesOfAnySpelling(analysed)
	start, end := passage(text, analysed.Words, densest(matches))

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

// matchesOfAnySpelling returns matches that are in order and do not overlap. A whole word wins over its subwords.
func (h *Highlighter) matchesOfAnySpelling(text analysis.Text) []analysis.Word {
	matches := h.matches(text.Words)
	whole := len(matches)
	for _, alias := range text.Aliases {
		if len(h.phrases[alias.Term]) > 0 {
			matches = append(matches, analysis.Word{Term: alias.Term, Start: alias.Start, End: alias.End})
		}
	}
	for _, phrase := range text.Subwords {
		matches = append(matches, h.matches(phrase)...)
	}
	if len(matches) == whole {
		return matches
	}
	slices.SortStableFunc(matches, func(x, y analysis.Word) int { return cmp.Or(x.Start-y.Start, y.End-x.End) })
	kept := matches[:1]
	for _, match := range matches[1:] {
		if match.Start >= kept[len(kept)-1].End {
			kept = append(kept, match)
		}
	}
	return kept
}

// matches keeps a word's bond only where its neighbour matches too.
func (h *Highlighter) matches(words []analysis.Word) []analysis.Word {
	var matches []analysis.Word
	until, previous := 0, -1
	for i, word := range words {
		for _, phrase := range h.phrases[word.Term] {
			if end := i + len(phrase); end <= len(words) && analysis.SameTerms(words[i:end], phrase) {
				until = max(until, end)
			}
		}
		if i < until {
			if previous != i-1 {
				word.Bond = analysis.Apart
			}
			matches = append(matches, word)
			previous = i
		}
	}
	return matches
}

// densest returns the offset of the first match that is followed by the most distinct terms within a snippet's width.
func densest(matches []analysis.Word) (offset int) {
	inView := map[string]int{}
	var bestCount, next int
	for i, first := range matches {
		for ; next < len(matches) && (next == i || matches[next].End <= first.Start+width-leadIn); next++ {
			inView[matches[next].Term]++
		}
		if len(inView) > bestCount {
			bestCount, offset = len(inView), first.Start
		}
		inView[first.Term]--
		if inView[first.Term] == 0 {
			delete(inView, first.Term)
		}
	}
	return offset
}

// passage starts a little before focus, and cuts between words where it can.
func passage(text string, words []analysis.Word, focus int) (start, end int) {
	if earliest := min(focus-leadIn, len(text)-width); earliest > 0 {
		start = focus // The focus may be a subword of a long word.
		if at := slices.IndexFunc(words, func(word analysis.Word) bool { return word.Start >= earliest }); at >= 0 {
			start = min(focus, words[at].Start)
		}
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

// merge keeps the matches within a passage, and joins adjacent ones, so that max_connections or 上海 is one mark.
func merge(matches []analysis.Word, start, end int) []analysis.Word {
	var marks []analysis.Word
	for _, match := range matches {
		match.End = min(match.End, end)
		switch {
		case match.Start < start || match.Start >= end:
		case len(marks) > 0 && (match.Bond != analysis.Apart || match.Start == marks[len(marks)-1].End):
			marks[len(marks)-1].End = match.End
		default:
			marks = append(marks, match)
		}
	}
	return marks
}
