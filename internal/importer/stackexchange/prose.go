package stackexchange

import (
	"html"
	"strings"
	"unicode"
)

// plainProse converts a post that is only paragraphs of plain sentences, which read the same in
// markdown. It gives what the converter would, at a small part of the cost.
func plainProse(body string) (content string, ok bool) {
	var paragraphs []string
	for body != "" {
		rest, opened := strings.CutPrefix(body, "<p>")
		paragraph, rest, closed := strings.Cut(rest, "</p>")
		if paragraph = html.UnescapeString(paragraph); !opened || !closed || !isPlain(paragraph) {
			return "", false
		}
		paragraphs, body = append(paragraphs, paragraph), strings.TrimLeft(rest, "\n")
	}
	return strings.Join(paragraphs, "\n\n"), true
}

// isPlain wants a letter first, since it is at the start of a line that these signs can be markup.
func isPlain(paragraph string) bool {
	const signs = ` ,.;:?!'"()/%=+-‘’“”`
	for i, r := range paragraph {
		if !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !strings.ContainsRune(signs, r)) {
			return false
		}
	}
	return paragraph != "" && !strings.HasSuffix(paragraph, " ") && !strings.Contains(paragraph, "  ")
}
