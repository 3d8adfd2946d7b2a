package engine

import (
	"cmp"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/lexeme"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

const (
	// maxCandidates bounds the work for a question, which matches whatever shares a word with it.
	maxCandidates = 3000

	// combinedTerms is how many of the commoner terms are tried in twos and threes.
	combinedTerms = 6
	// titleBonus is about how many times as much a term adds to a score from the title as from the body.
	titleBonus = 2.5
)

// planProbes chooses where to look for a question's best documents, reading at most about budget of them.
// If all that match fit, it reads them all. Otherwise it reads every one that has a rare term,
// and then those that combine the commoner terms, the most promising combination first.
func planProbes(space lexeme.Space, terms []rank.Term, documents int64, budget int) []probe {
	var postings int64
	for _, term := range terms {
		postings += term.Frequency
	}
	rareBudget := int64(budget / 3)
	if min(postings, documents) <= int64(budget) {
		rareBudget = postings
	}

	var rare []string
	var commoner []rank.Term
	for _, term := range terms {
		if term.Frequency <= rareBudget {
			rareBudget -= term.Frequency
			rare = append(rare, quoted(space.Anywhere(term.Text)))
		} else {
			commoner = append(commoner, term)
		}
	}
	var probes []probe
	if len(rare) > 0 {
		probes = append(probes, probe{anyOf(rare...), budget})
	}
	for _, c := range combine(space, commoner[:min(len(commoner), combinedTerms)]) {
		probes = append(probes, probe{allOf(c.lexemes...), budget / 3})
	}
	return probes
}

type combination struct {
	lexemes []string
	promise float64
}

// combine lists the terms in ones, twos and threes, both anywhere and in titles.
func combine(space lexeme.Space, terms []rank.Term) []combination {
	var all []combination
	var extend func(c combination, rest []rank.Term, spell func(string) string, bonus float64)
	extend = func(c combination, rest []rank.Term, spell func(string) string, bonus float64) {
		for i, term := range rest {
			longer := combination{append(slices.Clone(c.lexemes), quoted(spell(term.Text))), c.promise + bonus*term.Weight}
			all = append(all, longer)
			if len(longer.lexemes) < 3 {
				extend(longer, rest[i+1:], spell, bonus)
			}
		}
	}
	extend(combination{}, terms, space.InTitle, titleBonus)
	extend(combination{}, terms, space.Anywhere, 1)
	slices.SortStableFunc(all, func(x, y combination) int { return cmp.Compare(y.promise, x.promise) })
	return all
}
