package framing

import (
	"regexp"
	"strings"
)

// A question of up to this many words is kept whole.
const shortQuestion = 30

var (
	// noise is what differs each time that the same error is pasted.
	noise = regexp.MustCompile(`\b(?:https?://\S+|\d{4}-\d\d-\d\d(?:[T ][\d:.,]+Z?)?|\d\d:\d\d:\d\d\S*|[0-9a-f]{8}[0-9a-f-]{4,}\b)`)
	// A full stop inside a name or a version ends no sentence.
	sentenceEnd = regexp.MustCompile(`[.?!]+\s+|\n+|[。？！]`)
)

// Ask reduces a long question or a pasted error to what it asks: its sentences that end in a question mark.
// If those are too short, as "Any ideas?" is, it keeps the opening sentences too.
func Ask(text string) string {
	const enoughWords = 8
	if len(strings.Fields(text)) <= shortQuestion {
		return text
	}
	var asking, statements []string
	for _, sentence := range sentences(noise.ReplaceAllString(text, " ")) {
		if strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？") {
			asking = append(asking, strings.Fields(sentence)...)
		} else {
			statements = append(statements, sentence)
		}
	}
	var opening []string
	for _, sentence := range statements {
		if len(opening)+len(asking) < enoughWords {
			opening = append(opening, strings.Fields(sentence)...)
		}
	}
	return strings.Join(append(opening, asking...), " ")
}

func sentences(text string) (found []string) {
	start := 0
	for _, end := range append(sentenceEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		if sentence := strings.TrimSpace(text[start:end[1]]); sentence != "" {
			found = append(found, sentence)
		}
		start = end[1]
	}
	return found
}

// AskFirst puts what a text asks at its start, if the text is longer than the part of it that will be read.
func AskFirst(text string, readBytes int) string {
	if len(text) <= readBytes {
		return text
	}
	return Ask(text) + "\n" + text
}
