package database

import (
	"fmt"
	"strings"
	"unicode"
)

// Containing returns a Postgres regular expression that finds a text in any case.
// Postgres's own lower and ILIKE depend on the database's locale, and in "C" know only ASCII.
func Containing(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		fmt.Fprintf(&pattern, `[\U%08x`, r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			fmt.Fprintf(&pattern, `\U%08x`, other)
		}
		pattern.WriteByte(']')
	}
	return pattern.String()
}
