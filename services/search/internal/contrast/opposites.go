package contrast

import (
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// antonymSets are two sets of words. Any word in one is the opposite of any in the other.
type antonymSets struct{ plain, marked set }

func antonymsOf(plain, marked string) antonymSets {
	return antonymSets{setOf(analysis.Words(plain)), setOf(analysis.Words(marked))}
}

// antonyms lists the opposites that no affix reveals. "On" and "in" are on the plain side, because any sentence may have them.
var antonyms = []antonymSets{
	antonymsOf("in into login signin", "out logout signout"),
	antonymsOf("on enable activate", "off disable deactivate"),
	antonymsOf("up", "down"),
	antonymsOf("over above", "under below"),
	antonymsOf("before", "after"),
	antonymsOf("more most", "less least fewer"),
	antonymsOf("first", "last"),
	antonymsOf("add create insert restore recover", "remove delete erase"),
	antonymsOf("start begin resume", "stop end pause"),
	antonymsOf("open", "close"),
	antonymsOf("show", "hide"),
	antonymsOf("allow accept approve grant", "block deny reject revoke prevent"),
	antonymsOf("send push", "receive pull"),
	antonymsOf("read", "write"),
	antonymsOf("join merge", "leave split"),
	antonymsOf("increase raise", "reduce lower"),
	antonymsOf("public", "private"),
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

// minRootLength keeps "into" from being the opposite of "to".
const minRootLength = 3

// opposes reports whether x has a word that y lacks, and whose opposite y has.
func opposes(x, y Wording) bool {
	if slices.ContainsFunc(antonyms, func(p antonymSets) bool { return x.hasAny(p.marked) && !y.hasAny(p.marked) && y.hasAny(p.plain) }) {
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
		if root, found := strings.CutPrefix(term, prefix.marked); found && len(root) >= minRootLength {
			plain = append(plain, prefix.plain+root)
		}
	}
	// The stemmer has already taken -ful off.
	if root, found := strings.CutSuffix(term, "less"); found && len(root) >= minRootLength {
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
