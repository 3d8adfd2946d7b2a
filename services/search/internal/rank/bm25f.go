// Package rank scores documents with BM25F. It knows nothing of where documents are kept.
package rank

import (
	"cmp"
	"iter"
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

// Corpus has the statistics of the documents that are searched. Its fields are sums,
// so several communities add up to one corpus in which their scores are comparable.
type Corpus struct {
	Documents               int64
	TitleLength, BodyLength int64
	// Frequency is each term's document frequency. It need only cover the terms that are being scored.
	Frequency map[string]int64
}

// IDF is a term's inverse document frequency.
func (c Corpus) IDF(term string) float64 {
	frequency := float64(c.Frequency[term])
	return math.Log(1 + (float64(c.Documents)-frequency+0.5)/(frequency+0.5))
}

func (c Corpus) mean(total int64) float64 {
	return max(1, float64(total)/float64(max(1, c.Documents)))
}

// Bag is a bag of words: it counts the terms of a query.
type Bag map[string]int

// maxBag bounds the index look-ups. The longest question in Chinese could otherwise need 40,000.
const maxBag = 5000

// Add counts the given words, and the bigrams of all, the full text that they came from.
func (bag Bag) Add(words, all []analysis.Word) {
	bag.count(analysis.Terms(words))
	bag.count(analysis.Pairs(all, analysis.Hyphenated))
}

func (bag Bag) count(terms iter.Seq[string]) {
	for term := range terms {
		if len(bag) < maxBag || bag[term] > 0 {
			bag[term]++
		}
	}
}

// Term is a term of a query that some document has.
type Term struct {
	Text   string
	Weight float32
}

// Scorer scores documents for one query. A document's score is the sum, over the terms,
// of the term's weight times ([Scale.BM25F] + [Scale.TitleBM25]).
type Scorer struct {
	// Terms is sorted by descending weight.
	Terms []Term
	// FirstPassTerms is how many of them are used to pick candidates. The rest are scored only for those candidates.
	FirstPassTerms int
	Scale          Scale
}

// These bound the work for a question that is a whole log file, or a long one in a huge community.
// The terms with the lowest weights are left out.
const (
	maxTerms    = 256
	maxPostings = 4_000_000
)

// firstPassPostings trades speed against recall. `make bench` measures both.
const firstPassPostings = 500_000

// NewScorer weighs a query's terms.
func NewScorer(corpus Corpus, bag Bag) Scorer {
	var terms []Term
	for text, count := range bag {
		if corpus.Frequency[text] > 0 {
			terms = append(terms, Term{text, float32(corpus.IDF(text) * (1 + math.Log(float64(count))))})
		}
	}
	slices.SortFunc(terms, func(x, y Term) int { return cmp.Or(cmp.Compare(y.Weight, x.Weight), cmp.Compare(x.Text, y.Text)) })
	var kept, firstPass int
	for postings := int64(0); kept < min(len(terms), maxTerms) && postings < maxPostings; kept++ {
		if postings < firstPassPostings {
			firstPass++
		}
		postings += corpus.Frequency[terms[kept].Text]
	}
	title, body := corpus.mean(corpus.TitleLength), corpus.mean(corpus.BodyLength)
	return Scorer{
		Terms:          terms[:kept],
		FirstPassTerms: firstPass,
		Scale:          Scale{perWord: float32(k1 * b / (titleWeight*title + body)), perTitleWord: float32(k1 * b / title)},
	}
}

// Score scores a text that is not indexed separately, such as a section of an article.
func (s Scorer) Score(title, body []analysis.Word) (score float32) {
	inTitle, inBody := Bag{}, Bag{}
	inTitle.Add(title, title)
	inBody.Add(body, body)
	titleLength, bodyLength := float32(len(analysis.ContentWords(title))), float32(len(analysis.ContentWords(body)))
	for _, term := range s.Terms {
		titleCount := float32(inTitle[term.Text])
		whole := s.Scale.BM25F(titleCount, float32(inBody[term.Text]), titleLength, bodyLength)
		score += term.Weight * (whole + s.Scale.TitleBM25(titleCount, titleLength))
	}
	return score
}

// Scale has a corpus's length normalisation factors.
type Scale struct{ perWord, perTitleWord float32 }

// BM25F is the term's score in the title and the body together, before its weight.
func (s Scale) BM25F(inTitle, inBody, titleLength, bodyLength float32) float32 {
	return saturate(titleWeight*inTitle+inBody, s.perWord*(titleWeight*titleLength+bodyLength))
}

// TitleBM25 is the term's score in the title alone. A title says what a thread is about,
// and under BM25F alone three mentions in passing would be worth as much.
func (s Scale) TitleBM25(inTitle, titleLength float32) float32 {
	return saturate(inTitle, s.perTitleWord*titleLength)
}

// saturate is 1 for one occurrence in a text of the mean length, and never reaches k1 + 1.
func saturate(occurrences, scaledLength float32) float32 {
	return occurrences * (k1 + 1) / (occurrences + k1*(1-b) + scaledLength)
}
