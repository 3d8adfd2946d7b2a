package retrieval_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

func TestTheBestOfAHugeCommunityAreScoredByEveryTerm(t *testing.T) {
	t.Parallel()
	s := &memoryIndex{t: t, random: rand.New(rand.NewPCG(1, 0)), blocks: map[uuid.UUID][]segment.Block{}}
	var builder segment.Builder
	var numbers []int64
	for number := range int64(5000) {
		builder.Add(segment.Document{ThreadID: fmt.Sprint(number), Title: plain(s.text(3)), Body: plain(s.text(60))})
		numbers = append(numbers, number)
	}
	header, blocks := builder.Finish()
	header.Numbers = numbers
	s.segments = append(s.segments, s.keep(header, blocks))

	const timesAsLarge = 2000
	view, _ := s.view("none")
	view.Corpus = rank.Corpus{
		Documents:   view.Corpus.Documents * timesAsLarge,
		TitleLength: view.Corpus.TitleLength * timesAsLarge,
		BodyLength:  view.Corpus.BodyLength * timesAsLarge,
		Frequency:   map[string]int64{"w20": 600_000, "w1": 7_000_000},
	}
	bag := rank.Bag{"w20": 1, "w1": 1}
	require.Equal(t, 1, rank.NewScorer(view.Corpus, bag).FirstPassTerms)
	want, _, err := view.TopMatches(t.Context(), websearch.Parse(analysis.English, "w20 or w1"), retrieval.Filter{}, 10)
	require.NoError(t, err)
	got, err := view.TopThreads(t.Context(), bag, 10)
	require.NoError(t, err)
	require.Len(t, got, 10)
	assert.Equal(t, want, got)
}
