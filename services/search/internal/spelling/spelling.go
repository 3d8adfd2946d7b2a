// Package spelling guesses what was meant by a word that no document has.
// It works on terms of the letters a to z, so numbers and versions are never changed.
package spelling

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	// Nearly every shorter term is one edit from some other word, and a longer one is an identifier.
	minTermLength, maxTermLength = 5, 20

	// A term has about fifty variants for each letter, and each is looked up.
	maxSuspects = 3
	// A longer question finds its answer by its other words.
	maxTerms = 20
)

// Guesses has, for each term that may be misspelt, the terms that may have been meant.
type Guesses map[string][]string

// Guess proposes corrections for the terms that no document has. The terms must be distinct, and frequency must cover them.
func Guess(terms []string, frequency map[string]int64) Guesses {
	if len(terms) > maxTerms {
		return nil
	}
	guesses := Guesses{}
	for _, term := range terms {
		if frequency[term] == 0 && correctable(term) && len(guesses) < maxSuspects {
			guesses[term] = variants(term)
		}
	}
	return guesses
}

// Terms returns the terms whose frequencies Likeliest needs. They may repeat, and are in no order.
func (g Guesses) Terms() []string {
	return slices.Concat(slices.Collect(maps.Values(g))...)
}

// Likeliest returns, for each misspelt term, the guess that the most documents have, if any has one.
func (g Guesses) Likeliest(frequency map[string]int64) []string {
	var likeliest []string
	for _, guesses := range g {
		best := slices.MaxFunc(guesses, func(x, y string) int { return cmp.Compare(frequency[x], frequency[y]) })
		if frequency[best] > 0 {
			likeliest = append(likeliest, best)
		}
	}
	slices.Sort(likeliest)
	return slices.Compact(likeliest)
}

// IsTypo reports whether typed differs from meant by one dropped or added letter, or by two transposed ones.
// A replaced letter does not count, because that is how names differ: mssql and mysql.
func IsTypo(typed, meant string) bool {
	if !correctable(typed) || !correctable(meant) || typed[0] != meant[0] {
		return false
	}
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	switch len(typed) - len(meant) {
	case 1:
		return typed[1:] == meant
	case -1:
		return typed == meant[1:]
	case 0:
		return len(typed) >= 2 && transposed(typed) == meant
	default:
		return false
	}
}

func correctable(term string) bool {
	return len(term) >= minTermLength && len(term) <= maxTermLength &&
		!strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' })
}

// variants are one edit away. They keep the first letter, which is seldom the wrong one.
func variants(term string) []string {
	var found []string
	for i := 1; i <= len(term); i++ {
		head, tail := term[:i], term[i:]
		if len(tail) >= 2 {
			found = append(found, head+transposed(tail))
		}
		if tail != "" {
			found = append(found, head+tail[1:])
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			found = append(found, head+string(letter)+tail)
			if tail != "" {
				found = append(found, head+string(letter)+tail[1:])
			}
		}
	}
	return found
}

func transposed(s string) string { return s[1:2] + s[:1] + s[2:] }
