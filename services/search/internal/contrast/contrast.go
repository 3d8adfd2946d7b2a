// Package contrast tells apart questions that share their keywords but ask different things.
// Its rules are for English. The verdict uses the result as a feature.
package contrast

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Wording is a question or a title. Unlike ranking, it keeps stop words and word order.
type Wording struct {
	words     []analysis.Word
	terms     set
	negations int
}

const not = `not|cannot|(?:do|does|did|is|are|was|were|has|have|had|ca|could|wo|would|should|must)n['’]?t`

var (
	negation = regexp.MustCompile(`(?i)\b(?:` + not + `|no|non|never|neither|without|unable|impossible|fail(?:s|ed|ing)?)\b`)
	// idiom matches phrases in which "not" is no real negation, or "out" is no direction.
	idiom = regexp.MustCompile(`(?i)\b(?:or not|(?:` + not + `) (?:know|sure|understand|(?:figure|work) out)|` +
		`(?:find|found|figur|try|tried|work)(?:e|ed|ing)? out)\b`)
	arrow = regexp.MustCompile(`[-=]>|→`)
)

// NewWording reads a question or a title.
func NewWording(text string) Wording {
	text = arrow.ReplaceAllString(idiom.ReplaceAllString(text, ""), " to ")
	words := analysis.Words(text)
	return Wording{words: words, terms: setOf(words), negations: len(negation.FindAllString(text, -1))}
}

// Differ reports whether there is a sign that x and y ask different things. Their order does not matter.
func Differ(x, y Wording) bool {
	return x.negations != y.negations ||
		conflict(x.numbers(), y.numbers()) ||
		conflict(x.answerKind(), y.answerKind()) ||
		opposes(x, y) || opposes(y, x) ||
		reversed(x, y) ||
		swapped(x, y)
}

// numbers includes names such as utf8, and keeps 1.2.3 whole.
func (w Wording) numbers() set {
	var numbers []string
	for i, word := range w.words {
		switch {
		case !hasDigit(word.Term):
		case word.Bond == analysis.Fused && hasDigit(w.words[i-1].Term):
			numbers[len(numbers)-1] += "." + word.Term
		default:
			numbers = append(numbers, word.Term)
		}
	}
	found := set{}
	for _, number := range numbers {
		found[strings.TrimLeftFunc(number, unicode.IsLetter)] = true
	}
	return found
}

func hasDigit(term string) bool { return strings.ContainsFunc(term, unicode.IsDigit) }

// answerKinds is keyed by stem. How and where are alike, since where to do a thing is how to do it. "What" can ask for anything.
var answerKinds = map[string]string{"how": "way", "where": "way", "whi": "reason", "when": "time", "who": "person"}

// answerKind is the kind of answer that the opening word calls for, if it calls for one.
func (w Wording) answerKind() set {
	if len(w.words) == 0 || answerKinds[w.words[0].Term] == "" {
		return nil
	}
	return set{answerKinds[w.words[0].Term]: true}
}

type set map[string]bool

func setOf(words []analysis.Word) set {
	terms := set{}
	for _, word := range words {
		terms[word.Term] = true
	}
	return terms
}

// conflict reports whether each set has something that the other lacks. A superset does not conflict.
func conflict(x, y set) bool { return x.hasAnyNotIn(y) && y.hasAnyNotIn(x) }

func (s set) hasAnyNotIn(other set) bool {
	for member := range s {
		if !other[member] {
			return true
		}
	}
	return false
}
