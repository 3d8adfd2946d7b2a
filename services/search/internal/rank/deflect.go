package rank

import (
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
)

// Confidence says how well the best answer fits a question.
type Confidence string

// Only High deflects.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// The rule works on shares, because raw scores move with the question's length.
const (
	leastCoverage        = 0.6 // of the question's terms, in the answer and its title
	leastQuestionInTitle = 0.5 // of the question's weight
	leastTitleInQuestion = 0.6 // of the title's weight
	closestRival         = 0.9 // of the best score
	leastTwinOverlap     = 0.8 // of each title's weight, in the other

	// In a handful of threads every word that occurs at all looks common,
	// so weights are reckoned as if there were this many more documents.
	unseenDocuments = 1000
)

// Thread is a thread or an article as the rule sees it.
type Thread struct {
	Score float64
	Title []string // as Gist gives it
	// Best is the post that earned the score, and Answer the one that is shown.
	Best, Answer Vector
	// Authoritative is set if Answer is an accepted solution or an article.
	Authoritative bool
}

// Gist returns the distinct terms that carry the meaning of a title or a question.
func Gist(words []analysis.Word) []string {
	return slices.Compact(slices.Sorted(analysis.Terms(analysis.Telling(words))))
}

// Judge says how well the first thread answers the question, given as its gist.
// The corpus must cover the terms of the question and of the titles.
func Judge(corpus Corpus, question []string, threads []Thread) Confidence {
	if len(threads) == 0 {
		return Low
	}
	corpus.Documents += unseenDocuments
	top := threads[0]
	asksTheSame := corpus.share(question, in(top.Title)) >= leastQuestionInTitle &&
		corpus.share(top.Title, in(question)) >= leastTitleInQuestion
	switch {
	case asksTheSame && !corpus.hasRival(threads) && top.Authoritative && coverage(question, top.Answer) >= leastCoverage:
		return High
	case asksTheSame || corpus.share(question, top.Best.Has) >= leastCoverage:
		return Medium
	default:
		return Low
	}
}

// hasRival reports whether a thread about something else scores nearly as well as the first.
func (c Corpus) hasRival(threads []Thread) bool {
	top := threads[0]
	return slices.ContainsFunc(threads[1:], func(other Thread) bool {
		twin := min(c.share(top.Title, in(other.Title)), c.share(other.Title, in(top.Title))) >= leastTwinOverlap
		return other.Score > closestRival*top.Score && !twin
	})
}

// share is the part of the terms' weight that is held.
func (c Corpus) share(terms []string, holds func(string) bool) float64 {
	var held, total float64
	for _, term := range terms {
		weight := c.idf(term)
		total += weight
		if holds(term) {
			held += weight
		}
	}
	if total == 0 {
		return 0
	}
	return held / total
}

func coverage(terms []string, answer Vector) float64 {
	var held float64
	for _, term := range terms {
		if answer.Has(term) {
			held++
		}
	}
	return held / float64(len(terms))
}

func in(gist []string) func(string) bool {
	return func(term string) bool {
		_, found := slices.BinarySearch(gist, term)
		return found
	}
}
