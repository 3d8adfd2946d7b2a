package rank_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
)

func TestScore(t *testing.T) {
	t.Parallel()
	corpus := rank.Corpus{Documents: 100, TitleLength: 200, BodyLength: 400, Frequency: map[string]int64{"disk": 40, "quota": 2}}
	scorer := rank.NewScorer(corpus, rank.Bag{"disk": 1, "quota": 1, "unseen": 1})
	require.Len(t, scorer.Terms, 2)
	quota, disk, scale := scorer.Terms[0].Weight, scorer.Terms[1].Weight, scorer.Scale

	// At mean lengths, once in the body scores the term's IDF, ln(1 + 98.5/2.5), and once in the title 1 + 3 × 2.2/4.2 times that.
	assert.InDelta(t, 3.6988, quota*scale.BM25F(0, 1, 2, 4), 1e-4)
	assert.InDelta(t, 9.5112, quota*(scale.BM25F(1, 0, 2, 4)+scale.TitleBM25(1, 2)), 1e-4)
	assert.Greater(t, scale.BM25F(0, 1, 1, 1), scale.BM25F(0, 1, 1, 5), "a shorter post wins")
	assert.Greater(t, quota*scale.BM25F(0, 1, 1, 1), disk*scale.BM25F(0, 60, 1, 60), "repeating a common term does not beat a rare one")
}

func TestAFullBagCountsOnlyTheTermsThatItHas(t *testing.T) {
	t.Parallel()
	text := []rune("quota ")
	for character := range rune(19_000) {
		text = append(text, '一'+character)
	}
	words, bag := analysis.Words(string(text)+" disk quota"), rank.Bag{}
	bag.Add(words, words)
	assert.Len(t, bag, 5000)
	assert.Equal(t, 2, bag["quota"])
	assert.NotContains(t, bag, "disk")
}

func TestAHugeQueryLosesItsCommonestTerms(t *testing.T) {
	t.Parallel()
	corpus, bag := rank.Corpus{Documents: 2_000_000, Frequency: map[string]int64{"rare": 1}}, rank.Bag{"rare": 1}
	for i := range int64(10) {
		corpus.Frequency[fmt.Sprint(i)], bag[fmt.Sprint(i)] = 1_000_000+i, 1
	}
	var kept []string
	for _, term := range rank.NewScorer(corpus, bag).Terms {
		kept = append(kept, term.Text)
	}
	assert.Equal(t, []string{"rare", "0", "1", "2", "3"}, kept)
}
