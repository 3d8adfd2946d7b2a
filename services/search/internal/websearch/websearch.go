// Package websearch parses what people type into a search box. Every input is a query, so nothing fails.
package websearch

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Query matches a document if any of its alternatives does. An empty one matches nothing.
type Query []Alternative

// Alternative matches a document that has all its required keywords and none of its excluded ones.
// It requires at least one.
type Alternative struct {
	Required, Excluded []Keyword
}

// Parse reads keywords, "quoted phrases", -exclusions and `or`, which binds most loosely.
func Parse(language analysis.Language, text string) Query {
	var query Query
	items := scan(language, text)
	start := 0
	for i, it := range items {
		// With nothing on one side of it, `or` is only a word.
		if it.isOr && i > start && i < len(items)-1 {
			query = query.with(items[start:i])
			start = i + 1
		}
	}
	return query.with(items[start:])
}

// Excludes reports whether a text has an exclusion, even one that Parse drops because nothing is required.
func Excludes(text string) bool {
	return slices.ContainsFunc(scan(analysis.English, text), func(it item) bool { return it.negated })
}

// Required lists the keywords that any alternative requires.
func (q Query) Required() []Keyword {
	var keywords []Keyword
	for _, alternative := range q {
		keywords = append(keywords, alternative.Required...)
	}
	return keywords
}

// Excluded lists the keywords that any alternative excludes.
func (q Query) Excluded() []Keyword {
	var keywords []Keyword
	for _, alternative := range q {
		keywords = append(keywords, alternative.Excluded...)
	}
	return keywords
}

// Phrases lists every spelling of the required keywords.
func (q Query) Phrases() []Phrase {
	var phrases []Phrase
	for _, keyword := range q.Required() {
		phrases = append(phrases, keyword.Spellings...)
	}
	return phrases
}

func (q Query) with(items []item) Query {
	var alternative Alternative
	var stopWords []Keyword
	for _, it := range items {
		switch {
		case it.negated:
			alternative.Excluded = append(alternative.Excluded, it.keyword)
		case !it.quoted && it.keyword.isStopWord():
			stopWords = append(stopWords, it.keyword)
		default:
			alternative.Required = append(alternative.Required, it.keyword)
		}
	}
	if len(alternative.Required) == 0 {
		alternative.Required = stopWords
	}
	if len(alternative.Required) == 0 {
		return q
	}
	return append(q, alternative)
}

type item struct {
	keyword               Keyword
	quoted, negated, isOr bool
}

func scan(language analysis.Language, text string) []item {
	var items []item
	for {
		text = strings.TrimLeftFunc(text, isSeparator)
		if text == "" {
			return items
		}
		var it item
		// Two dashes start an option such as --force, which someone wants to find.
		if !strings.HasPrefix(text, "--") {
			text, it.negated = strings.CutPrefix(text, "-")
		}
		var raw string
		if first, size := utf8.DecodeRuneInString(text); isQuote(first) {
			it.quoted = true
			raw, text = cutBefore(text[size:], isQuote)
			_, size = utf8.DecodeRuneInString(text)
			text = text[size:]
		} else {
			raw, text = cutBefore(text, func(r rune) bool { return isSeparator(r) || isQuote(r) })
			it.isOr = !it.negated && strings.EqualFold(raw, "or")
			raw = withoutElision(language, raw)
		}
		it.keyword = Keyword{Text: raw, Spellings: language.Spellings(raw)}
		if len(it.keyword.Spellings) > 0 {
			items = append(items, it)
		}
	}
}

func cutBefore(text string, stop func(rune) bool) (before, rest string) {
	if i := strings.IndexFunc(text, stop); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func isQuote(r rune) bool { return strings.ContainsRune(`"“”„‟«»＂「」`, r) }

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，；、。", r) }
