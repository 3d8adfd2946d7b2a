package fromhtml

import (
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
)

// Agents and search read markdown as it is stored, where the library's `max\_connections` and
// `a -&gt; b` are not what was written. These hooks escape only what would otherwise be markup.

var (
	// The library puts this before a character that it may escape, and decides at the end.
	mayEscape = string(marker.BytesMarkerEscaping)

	entity        = regexp.MustCompile(`&(#?\w+;)`)
	snakeCase     = regexp.MustCompile(`[\pL\pN]((` + mayEscape + `_)+[\pL\pN]+)+`)
	formula       = regexp.MustCompile(`\$` + mayEscape + `\$[^$]+\$` + mayEscape + `\$|\$[^\s$](?:[^$\n]*[^\s$])?\$`)
	angleBrackets = strings.NewReplacer("&lt;", mayEscape+"<", "&gt;", mayEscape+">")
	tagStart      = regexp.MustCompile(`^<` + mayEscape + `?[A-Za-z/!?]`)
)

// protectEntities keeps prose that spells out an entity from being read as one.
func protectEntities(_ converter.Context, text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllString(text, "&amp;$1")
}

func removeNeedlessEscapes(_ converter.Context, text string) string {
	if strings.Contains(text, "_") {
		text = snakeCase.ReplaceAllStringFunc(text, func(word string) string { return strings.ReplaceAll(word, mayEscape, "") })
	}
	if strings.Contains(text, "$") {
		text = formula.ReplaceAllStringFunc(text, func(tex string) string { return strings.ReplaceAll(tex, mayEscape, "") })
	}
	return angleBrackets.Replace(text)
}

// opensTag follows the library's convention: it returns the length to escape, or -1.
func opensTag(text []byte, at int) int {
	if text[at] == '<' && tagStart.Match(text[at:min(at+3, len(text))]) {
		return 1
	}
	return -1
}
