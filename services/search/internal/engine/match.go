package engine

import (
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/lexeme"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

// matchAll returns a tsquery for all that the query matches. It knows nothing of
// the order of words, so it admits too much unless the filter requires the phrases.
func matchAll(query websearch.Query, spell func(term string) string) string {
	alternatives := make([]string, len(query))
	for i, alternative := range query {
		var parts []string
		for _, phrase := range alternative.Required {
			for _, term := range indexedTerms(phrase) {
				parts = append(parts, quoted(spell(term)))
			}
		}
		for _, phrase := range alternative.Excluded {
			if isOneTerm(phrase) {
				parts = append(parts, "!"+quoted(spell(indexedTerms(phrase)[0])))
			}
		}
		alternatives[i] = allOf(slices.Compact(slices.Sorted(slices.Values(parts)))...)
	}
	return anyOf(alternatives...)
}

// requirePhrases checks the wording of each candidate, if the index cannot decide the query alone.
func (f *filter) requirePhrases(query websearch.Query) {
	if !slices.ContainsFunc(query, func(alternative websearch.Alternative) bool {
		return slices.ContainsFunc(slices.Concat(alternative.Required, alternative.Excluded),
			func(phrase websearch.Phrase) bool { return !isOneTerm(phrase) })
	}) {
		return
	}
	alternatives := make([]string, len(query))
	for i, alternative := range query {
		var checks []string
		for _, phrase := range alternative.Required {
			checks = append(checks, "strpos(wording, "+f.bind(lexeme.Wording(phrase))+") > 0")
		}
		for _, phrase := range alternative.Excluded {
			checks = append(checks, "strpos(wording, "+f.bind(lexeme.Wording(phrase))+") = 0")
		}
		alternatives[i] = strings.Join(checks, " AND ")
	}
	f.conditions = append(f.conditions, "("+strings.Join(alternatives, " OR ")+")")
}

// indexedTerms lists the terms that a document with this phrase has. A pair stands for both its words.
func indexedTerms(phrase websearch.Phrase) []string {
	terms := slices.Collect(analysis.Pairs(phrase, analysis.Fused))
	for i, word := range phrase {
		if word.Bond != analysis.Fused && (i == len(phrase)-1 || phrase[i+1].Bond != analysis.Fused) {
			terms = append(terms, word.Term)
		}
	}
	return terms
}

func isOneTerm(phrase websearch.Phrase) bool { return len(indexedTerms(phrase)) == 1 }
