package retrieval_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/segment"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

// memoryIndex is an index in memory, beside the plain documents that it should amount to.
type memoryIndex struct {
	t        *testing.T
	random   *rand.Rand
	segments []*segment.Segment
	blocks   map[uuid.UUID][]segment.Block
	live     map[int64]segment.Document
	last     int64
}

// text has a few words that are in most documents, and many that are in few.
func (s *memoryIndex) text(maxWords int) string {
	words := make([]string, 1+s.random.IntN(maxWords))
	for i := range words {
		words[i] = fmt.Sprint("w", s.random.IntN(1+s.random.IntN(1+s.random.IntN(6)*s.random.IntN(200))))
	}
	return strings.Join(words, " ")
}

func plain(text string) analysis.Text { return analysis.Text{Words: analysis.Words(text)} }

func (s *memoryIndex) change() {
	var superseded []int64
	for _, number := range slices.Sorted(maps.Keys(s.live)) {
		if s.random.IntN(40) == 0 {
			superseded = append(superseded, number)
			delete(s.live, number)
		}
	}
	var builder segment.Builder
	var numbers []int64
	for range s.random.IntN(3) * s.random.IntN(40) {
		s.last += 1 + s.random.Int64N(3)
		s.live[s.last], numbers = segment.Document{
			ThreadID: fmt.Sprint(s.random.IntN(200)),
			Created:  time.Unix(s.last, 0),
			Kind:     segment.Reply | segment.Kind(s.random.IntN(4))<<3,
			Place:    segment.Place{Section: fmt.Sprint(s.random.IntN(3))}, Title: plain(s.text(3)), Body: plain(s.text(60)),
		}, append(numbers, s.last)
		builder.Add(s.live[s.last])
	}
	header, blocks := builder.Finish()
	header.Numbers, header.Supersedes = numbers, superseded
	s.segments = append(s.segments, s.keep(header, blocks))
}

func (s *memoryIndex) keep(header segment.Header, blocks []segment.Block) *segment.Segment {
	encoded, err := header.Encode()
	require.NoError(s.t, err)
	kept, err := segment.Decode(uuid.New(), encoded)
	require.NoError(s.t, err)
	s.blocks[kept.ID] = blocks
	return kept
}

func (s *memoryIndex) merge() bool {
	index := segment.NewIndex(s.segments)
	run, due := index.NextMerge(time.Unix(0, 0))
	if !due {
		return false
	}
	var written []segment.Block
	header, err := index.Merge(run, segment.Stream{
		Read: func(from segment.BlockID) ([]segment.Block, error) {
			return []segment.Block{s.blocks[from.Segment][from.Ordinal]}, nil
		},
		Write: func(blocks []segment.Block) error {
			written = append(written, blocks...)
			return nil
		},
	})
	require.NoError(s.t, err)
	s.segments = slices.Replace(s.segments, run.From, run.To, s.keep(header, written))
	return true
}

func (s *memoryIndex) view(hidden string) (*retrieval.View, map[int64]segment.Document) {
	view := retrieval.NewView(func(_ context.Context, ids []segment.BlockID) (blocks []segment.Block, _ error) {
		for _, id := range ids {
			blocks = append(blocks, s.blocks[id.Segment][id.Ordinal])
		}
		return blocks, nil
	})
	view.Include(segment.NewIndex(s.segments), func(place segment.Place) bool { return place.Section != hidden })
	visible := maps.Clone(s.live)
	maps.DeleteFunc(visible, func(_ int64, d segment.Document) bool { return d.Place.Section == hidden })
	return view, visible
}

func occurrences(words []analysis.Word, phrase ...analysis.Word) (count float32) {
	for i := range len(words) - len(phrase) + 1 {
		if slices.EqualFunc(words[i:i+len(phrase)], phrase, func(x, y analysis.Word) bool { return x.Term == y.Term }) {
			count++
		}
	}
	return count
}

func matches(d segment.Document, query websearch.Query) bool {
	has := func(keyword websearch.Keyword) bool {
		phrase := keyword.Spellings[0]
		return occurrences(d.Title.Words, phrase...)+occurrences(d.Body.Words, phrase...) > 0
	}
	return slices.ContainsFunc(query, func(a websearch.Alternative) bool {
		return !slices.ContainsFunc(a.Required, func(p websearch.Keyword) bool { return !has(p) }) && !slices.ContainsFunc(a.Excluded, has)
	})
}

// scoreEach reads every word of every document.
func scoreEach(documents map[int64]segment.Document, bag rank.Bag, boosted segment.Kind) map[int64]float32 {
	corpus := rank.Corpus{Documents: int64(len(documents)), Frequency: map[string]int64{}}
	for _, d := range documents {
		corpus.TitleLength, corpus.BodyLength = corpus.TitleLength+int64(len(d.Title.Words)), corpus.BodyLength+int64(len(d.Body.Words))
		for term := range bag {
			if word := (analysis.Word{Term: term}); occurrences(d.Title.Words, word)+occurrences(d.Body.Words, word) > 0 {
				corpus.Frequency[term]++
			}
		}
	}
	scorer, scores := rank.NewScorer(corpus, bag), map[int64]float32{}
	for number, d := range documents {
		for _, term := range scorer.Terms {
			word, title := analysis.Word{Term: term.Text}, float32(len(d.Title.Words))
			inTitle := occurrences(d.Title.Words, word)
			whole := scorer.Scale.BM25F(inTitle, occurrences(d.Body.Words, word), title, float32(len(d.Body.Words)))
			scores[number] += term.Weight * (whole + scorer.Scale.TitleBM25(inTitle, title))
		}
		if d.Kind&boosted != 0 {
			scores[number] *= rank.Boost
		}
	}
	return scores
}

func (s *memoryIndex) requireBest(hits []retrieval.Hit, scores map[int64]float32, candidates []float32, k int) {
	slices.SortFunc(candidates, func(x, y float32) int { return cmp.Compare(y, x) })
	require.Len(s.t, hits, min(k, len(candidates)))
	for i, hit := range hits {
		require.InEpsilon(s.t, candidates[i], hit.Score, 1e-5)
		require.InEpsilon(s.t, scores[hit.Number], hit.Score, 1e-5)
	}
}

func (s *memoryIndex) checkKeywords(hidden string) (found int) {
	view, visible := s.view(hidden)
	text := fmt.Sprintf(`%s -"%s" or "%s" -%s`, s.text(2), s.text(3), s.text(3), s.text(2))
	query, bag := websearch.Parse(analysis.English, text), rank.Bag{}
	for _, keyword := range query.Required() {
		for _, term := range slices.Compact(slices.Sorted(analysis.Terms(keyword.Spellings[0]))) {
			bag[term]++
		}
	}
	scores := scoreEach(visible, bag, segment.Solution)
	for number, d := range visible {
		scores[number] *= retrieval.ShortReplyFactor(d.Kind, len(d.Body.Words))
	}
	maps.DeleteFunc(scores, func(number int64, _ float32) bool { return !matches(visible[number], query) })

	hits, total, err := view.TopMatches(s.t.Context(), query, retrieval.Filter{}, 7)
	require.NoError(s.t, err)
	require.Equal(s.t, len(scores), total, text)
	s.requireBest(hits, scores, slices.Collect(maps.Values(scores)), 7)
	return total
}

func (s *memoryIndex) checkQuestion(hidden string) {
	view, visible := s.view(hidden)
	words, bag := analysis.Words(s.text(8)), rank.Bag{}
	bag.Add(words, words)
	scores, byThread := scoreEach(visible, bag, segment.InSolvedThread), map[string]float32{}
	for number, score := range scores {
		if thread := visible[number].ThreadID; score > byThread[thread] {
			byThread[thread] = score
		}
	}
	hits, err := view.TopThreads(s.t.Context(), bag, 10)
	require.NoError(s.t, err)
	s.requireBest(hits, scores, slices.Collect(maps.Values(byThread)), 10)
}

func TestRankingMatchesBruteForceAfterAnyChangesAndMerges(t *testing.T) {
	t.Parallel()
	var merges, found int
	for seed := range uint64(4) {
		s := &memoryIndex{
			t:      t,
			random: rand.New(rand.NewPCG(seed, 0)),
			blocks: map[uuid.UUID][]segment.Block{},
			live:   map[int64]segment.Document{},
		}
		for range 40 {
			s.change()
			for s.random.IntN(3) > 0 && s.merge() {
				merges++
			}
			hidden := fmt.Sprint(s.random.IntN(6))
			found += s.checkKeywords(hidden)
			s.checkQuestion(hidden)
		}
		for s.merge() {
		}
		assert.LessOrEqual(t, len(s.segments), 10)
	}
	assert.Greater(t, merges, 40)
	assert.Greater(t, found, 1000)
}

func TestACountDoesNotWrapAround(t *testing.T) {
	t.Parallel()
	s := &memoryIndex{t: t, blocks: map[uuid.UUID][]segment.Block{}}
	var builder segment.Builder
	for _, disks := range []int{1, 64, 256} {
		builder.Add(segment.Document{
			ThreadID: fmt.Sprint(disks),
			Body:     plain(strings.Repeat("disk ", disks) + strings.Repeat("x ", 256-disks)),
		})
	}
	header, blocks := builder.Finish()
	header.Numbers = []int64{1, 64, 256}
	s.segments = append(s.segments, s.keep(header, blocks))

	view, _ := s.view("none")
	hits, err := view.TopThreads(t.Context(), rank.Bag{"disk": 1}, 3)
	require.NoError(t, err)
	assert.EqualValues(t, 1, hits[2].Number)
	assert.InEpsilon(t, hits[0].Score, hits[1].Score, 1e-6)
}
