package contrast

import (
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// poles are two sets of words, any of which is the opposite of any in the other.
type poles struct{ plain, marked set }

func polesOf(plain, marked string) poles {
	return poles{setOf(analysis.Words(plain)), setOf(analysis.Words(marked))}
}

// antonyms are those that no affix gives away. "On" and "in" are plain, because they turn up in any sentence.
var antonyms = []poles{
	polesOf("in into login signin", "out logout signout"),
	polesOf("on enable activate", "off disable deactivate"),
	polesOf("up", "down"),
	polesOf("over above", "under below"),
	polesOf("before", "after"),
	polesOf("more most", "less least fewer"),
	polesOf("first", "last"),
	polesOf("add create insert restore recover", "remove delete erase"),
	polesOf("start begin resume", "stop end pause"),
	polesOf("open", "close"),
	polesOf("show", "hide"),
	polesOf("allow accept approve grant", "block deny reject revoke prevent"),
	polesOf("send push", "receive pull"),
	polesOf("read", "write"),
	polesOf("join merge", "leave split"),
	polesOf("increase raise", "reduce lower"),
	polesOf("public", "private"),
}

// prefixes make opposites of one root: install and uninstall, import and export.
var prefixes = []struct{ plain, marked string }{
	{"", "un"},
	{"", "dis"},
	{"", "de"},
	{"", "non"},
	{"", "anti"},
	{"", "mis"},
	{"", "in"},
	{"", "im"},
	{"", "il"},
	{"", "ir"},
	{"", "a"},
	{"en", "dis"},
	{"en", "de"},
	{"in", "de"},
	{"at", "de"},
	{"a", "de"},
	{"pro", "de"},
	{"in", "ex"},
	{"im", "ex"},
	{"in", "out"},
	{"on", "off"},
	{"up", "down"},
	{"over", "under"},
	{"max", "min"},
	{"pre", "post"},
}

// shortestRoot keeps "into" from being the opposite of "to".
const shortestRoot = 3

// opposes reports whether x has a word that y lacks, and whose opposite y has.
func opposes(x, y Wording) bool {
	if slices.ContainsFunc(antonyms, func(p poles) bool { return x.hasAny(p.marked) && !y.hasAny(p.marked) && y.hasAny(p.plain) }) {
		return true
	}
	for term := range x.terms {
		if !y.terms[term] && slices.ContainsFunc(unmarked(term), func(plain string) bool { return y.terms[plain] }) {
			return true
		}
	}
	return false
}

// unmarked returns the terms of which this one could be the opposite. Most are not words.
func unmarked(term string) []string {
	var plain []string
	for _, prefix := range prefixes {
		if root, found := strings.CutPrefix(term, prefix.marked); found && len(root) >= shortestRoot {
			plain = append(plain, prefix.plain+root)
		}
	}
	// The stemmer has already taken -ful off.
	if root, found := strings.CutSuffix(term, "less"); found && len(root) >= shortestRoot {
		plain = append(plain, root)
	}
	return plain
}

func (w Wording) hasAny(terms set) bool {
	for term := range terms {
		if w.terms[term] {
			return true
		}
	}
	return false
}
