// Package grouping puts together questions that ask the same.
package grouping

import (
	"hash/fnv"
	"slices"
	"strings"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/contrast"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// Two questions ask the same if they share this much of their terms or, with a model, of their meaning.
const minOverlap, minMeaning = 0.6, 0.65

// Question is what is compared.
type Question struct {
	Text string
	// Terms are sorted and distinct.
	Terms []string
	// Vector is nil without a model.
	Vector vectors.Vector
}

// NewQuestion analyses a short text.
func NewQuestion(language analysis.Language, text string, vector vectors.Vector) Question {
	words := analysis.ContentWords(language.Analyse(framing.Strip(text)).Words)
	return Question{text, slices.Compact(slices.Sorted(analysis.Terms(words))), vector}
}

// Fingerprint is the same for questions that have the same terms.
func (q Question) Fingerprint() int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.Join(q.Terms, " ")))
	return int64(hash.Sum64())
}

// Groups has the first question of each group. A question is compared only with those, so a group cannot drift.
// Its zero value is empty.
type Groups struct {
	// Baseline is the model's cosine for unrelated texts.
	Baseline float64

	firsts []Question
	byTerm map[string][]int
}

// Start adds a group, and returns its number.
func (g *Groups) Start(first Question) int {
	if g.byTerm == nil {
		g.byTerm = map[string][]int{}
	}
	for _, term := range first.Terms {
		g.byTerm[term] = append(g.byTerm[term], len(g.firsts))
	}
	g.firsts = append(g.firsts, first)
	return len(g.firsts) - 1
}

// Find returns the number of the closest group that asks what the question does.
func (g *Groups) Find(q Question) (group int, found bool) {
	shared := make([]int, len(g.firsts))
	for _, term := range q.Terms {
		for _, i := range g.byTerm[term] {
			shared[i]++
		}
	}
	var best float64
	for i, first := range g.firsts {
		if score := g.closeness(q, first, shared[i]); score > best && !differ(q, first) {
			group, best = i, score
		}
	}
	return group, best > 0
}

// closeness is 0 for questions that are not close enough.
func (g *Groups) closeness(x, y Question, sharedTerms int) float64 {
	share, least := float64(sharedTerms)/float64(max(len(x.Terms), len(y.Terms), 1)), minOverlap
	if len(x.Vector) > 0 && len(x.Vector) == len(y.Vector) {
		share, least = (x.Vector.Cosine(y.Vector)-g.Baseline)/(1-g.Baseline), minMeaning
	}
	if share < least {
		return 0
	}
	return share
}

func differ(x, y Question) bool {
	return x.Text != y.Text && contrast.Differ(contrast.NewWording(framing.Strip(x.Text)), contrast.NewWording(framing.Strip(y.Text)))
}
