// Package lexeme spells terms as Postgres holds them, for the indexer and the engine alike.
package lexeme

import (
	"strconv"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

const (
	separator   = "@"
	titlePrefix = "^"
)

// Space is one index's share of the GIN index. Its id ends each of its lexemes, so that a community reads
// only its own posting lists however large the others are.
type Space struct{ suffix string }

// Network is the space of the copies, which have a GIN index to themselves and so no suffix.
var Network = Space{}

// SpaceOf returns an index's space.
func SpaceOf(indexID int32) Space { return Space{separator + strconv.FormatInt(int64(indexID), 36)} }

// Anywhere is the lexeme of a term in a document's title or body.
func (s Space) Anywhere(term string) string { return term + s.suffix }

// InTitle is the lexeme of a term in the title of an opening post or an article.
func (s Space) InTitle(term string) string { return titlePrefix + term + s.suffix }

// Term reverses [Space.Anywhere], and declines a lexeme of [Space.InTitle].
func Term(lexeme string) (string, bool) {
	term, _, _ := strings.Cut(lexeme, separator)
	return term, !strings.HasPrefix(term, titlePrefix)
}

// Wording spells out words so that one wording contains another exactly if it has that phrase.
func Wording(words []analysis.Word) string {
	var wording strings.Builder
	wording.WriteByte(' ')
	for _, word := range words {
		wording.WriteString(word.Term)
		wording.WriteByte(' ')
	}
	return wording.String()
}
