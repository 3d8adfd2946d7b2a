// Package rank scores documents with BM25F, and judges whether the best one settles a question.
// It knows nothing of where documents are kept.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

const (
	k1          = 1.2
	b           = 0.75
	titleWeight = 3

	// Boost multiplies the score of what has been accepted as an answer.
	Boost = 1.15
)

// Corpus describes the documents that are searched. Its fields are sums,
// so those of several communities add up to a corpus in which their scores compare.
type Corpus struct {
	Documents               int64
	TitleLength, BodyLength int64
	// Frequency says how many documents have a term. It need only cover the terms in hand.
	Frequency map[string]int64
}

func (c Corpus) idf(term string) float64 {
	having := float64(c.Frequency[term])
	return math.Log(1 + (float64(c.Documents)-having+0.5)/(having+0.5))
}

func (c Corpus) mean(total int64) float64 {
	return max(1, float64(total)/float64(max(1, c.Documents)))
}

// Bag counts the terms of a query.
type Bag map[string]int

// Add counts the words, and the pairs among all, which is the text that they were picked from.
func (bag Bag) Add(words, all []analysis.Word) {
	for term := range analysis.Terms(words) {
		bag[term]++
	}
	for term := range analysis.Pairs(all, analysis.Hyphenated) {
		bag[term]++
	}
}

// Term is a term of a query that some document has.
type Term struct {
	Text      string
	Frequency int64
	// Weight is in proportion to the most that the term can add to a score.
	Weight float64

	hash uint32
}

// Scorer scores documents for one query.
type Scorer struct {
	// Terms has the weightiest first.
	Terms []Term

	meanTitle, meanBody float64
}

// maxTerms bounds the work for a question that is a whole log file.
const maxTerms = 256

// NewScorer weighs a query's terms.
func NewScorer(corpus Corpus, bag Bag) Scorer {
	var terms []Term
	for text, count := range bag {
		if frequency := corpus.Frequency[text]; frequency > 0 {
			weight := corpus.idf(text) * (1 + math.Log(float64(count)))
			terms = append(terms, Term{Text: text, Frequency: frequency, Weight: weight, hash: hash(text)})
		}
	}
	slices.SortFunc(terms, func(x, y Term) int { return cmp.Or(cmp.Compare(y.Weight, x.Weight), cmp.Compare(x.Text, y.Text)) })
	return Scorer{
		Terms:     terms[:min(len(terms), maxTerms)],
		meanTitle: corpus.mean(corpus.TitleLength),
		meanBody:  corpus.mean(corpus.BodyLength),
	}
}

// Score adds the BM25 of the title alone to the BM25F of the whole. A title says what a thread
// is about, and under BM25F alone three mentions in passing would be worth as much.
func (s Scorer) Score(v Vector) float64 {
	titleSize := float64(v.TitleLength) / s.meanTitle
	wholeSize := float64(titleWeight*v.TitleLength+v.BodyLength) / (titleWeight*s.meanTitle + s.meanBody)
	var score float64
	for _, term := range s.Terms {
		if title, body := v.counts(term.hash); title > 0 || body > 0 {
			whole := titleWeight*float64(title) + float64(body)
			score += term.Weight * (saturate(whole, wholeSize) + saturate(float64(title), titleSize))
		}
	}
	return score
}

// saturate is 1 for one occurrence in a text of the mean size, and never reaches k1 + 1.
func saturate(occurrences, size float64) float64 {
	return occurrences * (k1 + 1) / (occurrences + k1*(1-b+b*size))
}
