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

// Alternative matches a document that has all its required phrases and none of its excluded ones.
// It requires at least one.
type Alternative struct {
	Required, Excluded []Phrase
}

// Phrase is one word, or several that must stand together and in order.
type Phrase []analysis.Word

// Parse reads keywords, "quoted phrases", -exclusions and `or`, which binds most loosely.
func Parse(text string) Query {
	var query Query
	items := scan(text)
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

// Required lists the phrases that any alternative requires.
func (q Query) Required() []Phrase {
	var phrases []Phrase
	for _, alternative := range q {
		phrases = append(phrases, alternative.Required...)
	}
	return phrases
}

func (q Query) with(items []item) Query {
	var alternative Alternative
	var common []Phrase
	for _, it := range items {
		switch {
		case it.negated:
			alternative.Excluded = append(alternative.Excluded, it.phrase)
		case !it.quoted && analysis.AllCommon(it.phrase) && !it.phrase.isIdentifier():
			common = append(common, it.phrase)
		default:
			alternative.Required = append(alternative.Required, it.phrase)
		}
	}
	if len(alternative.Required) == 0 {
		alternative.Required = common
	}
	if len(alternative.Required) == 0 {
		return q
	}
	return append(q, alternative)
}

func (p Phrase) isIdentifier() bool {
	return slices.ContainsFunc(p, func(word analysis.Word) bool { return word.Bond == analysis.Fused })
}

type item struct {
	phrase                Phrase
	quoted, negated, isOr bool
}

func scan(text string) []item {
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
		}
		if it.phrase = analysis.Words(raw); len(it.phrase) > 0 {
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
