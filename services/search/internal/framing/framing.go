// Package framing removes the English phrases that make a text a polite question, but do not say what it is about.
package framing

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

const good = `(?:(?:best|better|good|easy|easier|easiest|simple|simplest|quick|quickest|right|correct|proper|recommended) )?`

// These are phrases because their words can be the subject elsewhere: two-way binding, the LIKE operator.
// None includes a negation, which must be kept.
var frames = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`\b(?:it(?:['’]s| is| be)? possible|(?:possible|able) to)\b`,
	`\b(?:(?:an?|any|some|the) ` + good + `way|` + good + `ways? to)\b`,
	`\b(?:any|some)(?:one|body) (?:know|explain|tell|help)\b`,
	`\b(?:please|somehow)\b`,
	// Only where a clause opens, since "do I need to" is a question of its own.
	`(?:^|[.,;:?!] )(?:i|we)(?:['’](?:d|m|re)| would| am| are)? (?:like|want|need|wish|trying) to(?: know)?\b`,
	`\bthank(?:s| you)(?: in advance)?[.!]*$`,
}, "|"))

// Every frame contains one of the cues. Checking for them first lets most titles skip the much slower regexp.
var cues = strings.Fields("possible able way anyone anybody someone somebody please somehow like want need wish trying thank")

// Strip returns the text without its framing, or unchanged if that would leave only stop words.
func Strip(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
		return text
	}
	bare := frames.ReplaceAllString(text, " ")
	if bare == text || analysis.AllStopWords(analysis.Words(bare)) {
		return text
	}
	return bare
}
