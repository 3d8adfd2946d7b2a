package rank_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

func vector(title, body string) rank.Vector {
	return rank.NewVector(analysis.Words(title), analysis.Words(body))
}

func TestScore(t *testing.T) {
	t.Parallel()
	corpus := rank.Corpus{Documents: 100, TitleLength: 200, BodyLength: 400, Frequency: map[string]int64{"disk": 40, "quota": 2}}
	scorer := rank.NewScorer(corpus, rank.Bag{"disk": 1, "quota": 1, "unseen": 1})
	score := func(title, body string) float64 { return scorer.Score(vector(title, body)) }

	// At mean lengths, once in the body scores the term's IDF, ln(1 + 98.5/2.5), and once in the title 1 + 3 × 2.2/4.2 times that.
	assert.InDelta(t, 3.6988, score("x y", "quota x y z"), 1e-4)
	assert.InDelta(t, 9.5112, score("quota y", "w x y z"), 1e-4)
	assert.Zero(t, score("x y", "w x y z"))
	assert.Greater(t, score("x", "quota"), score("x", "quota w x y z"), "a shorter post wins")
	assert.Greater(t, score("x", "quota"), score("x", strings.Repeat("disk ", 256)), "repeating a common term does not beat a rare one")
	assert.Positive(t, score("x", strings.Repeat("disk ", 256)), "a count does not wrap around")
}
