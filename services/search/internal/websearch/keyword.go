package websearch

import (
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Keyword is a word or a phrase of a query. A document has it if it has any of its spellings.
type Keyword struct {
	// Text is as it was typed, without its dash or its quotes.
	Text string
	// Spellings has the one that was typed first.
	Spellings []Phrase
}

// Phrase is one word, or several that must be adjacent and in order.
type Phrase = []analysis.Word

// isStopWord is false for an identifier such as do_while.
func (k Keyword) isStopWord() bool {
	typed := k.Spellings[0]
	return analysis.AllStopWords(typed) && !slices.ContainsFunc(typed, func(word analysis.Word) bool { return word.Bond == analysis.Fused })
}

// withoutElision drops the article of l'imprimante, which would otherwise make it a phrase.
func withoutElision(language analysis.Language, text string) string {
	if !strings.ContainsAny(text, "'’") {
		return text
	}
	words := language.Words(text)
	if len(words) < 2 || !words[0].StopWord || words[1].StopWord {
		return text
	}
	if gap := text[words[0].End:words[1].Start]; gap != "'" && gap != "’" {
		return text
	}
	return text[words[1].Start:]
}
