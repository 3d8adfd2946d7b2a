package engine

import (
	"cmp"

	"github.com/hamlet/hamlet/services/search/internal/passage"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

const (
	// The weights of the cosines. The lexical score is normalised so that the top hit has 1.
	titleCosineWeight, textCosineWeight = 1.0, 2.0
	// A thread outside the lexical top k is assumed to have this share of the k-th score.
	unrankedShare = 0.8
)

// fusion combines a thread's lexical score and vector similarity into one score.
type fusion struct {
	hybrid                       bool
	bestLexical, unrankedLexical float64
}

func (f fusion) score(lexical float64, similarity vectors.Similarity) float64 {
	if !f.hybrid {
		return lexical
	}
	return lexical/cmp.Or(f.bestLexical, 1) + titleCosineWeight*similarity.Title + textCosineWeight*similarity.Text
}

// scoreCandidate gives a candidate the score of its best passage.
// Until an article's text is loaded, its sections differ only by their vectors.
func (s *scope) scoreCandidate(c *candidate, f fusion, scorer rank.Scorer) {
	var passages []passage.Passage
	if whole := cmp.Or(c.opening, c.best); whole != nil && whole.ID == c.threadID {
		passages = passage.Of(*whole)
	}
	wholeScore := cmp.Or(c.lexical, f.unrankedLexical)
	for i := range max(1, len(passages), len(c.similarities)) {
		var p passage.Passage
		var similarity vectors.Similarity
		lexical := wholeScore
		if i < len(passages) {
			p = passages[i]
		}
		if i < len(c.similarities) {
			similarity = c.similarities[i]
		}
		if p.Heading != "" {
			language := s.languageOf(c.indexID)
			lexical = rank.Boost * float64(scorer.Score(language.Words(p.Title), language.Words(plaintext.Searchable(p.Text))))
		}
		if score := f.score(lexical, similarity); i == 0 || score > c.score {
			c.score, c.lexical = score, lexical
			c.passage, c.similarity = p, similarity
		}
	}
}
