package rank

import (
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/contrast"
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
	Title Question
	// Best is the post that earned the score, and Answer the one that is shown.
	Best, Answer Content
	// Authoritative is set if Answer is an accepted solution or an article.
	Authoritative bool
}

// Content returns the words of a post, without its title. Judge calls it only for the posts that it reads.
type Content func() []analysis.Word

// holder tells which terms a post of the thread has, in its title or its content.
func (t Thread) holder(post Content) func(string) bool {
	words := post()
	return func(term string) bool {
		return t.Title.has(term) || slices.ContainsFunc(words, func(word analysis.Word) bool { return word.Term == term })
	}
}

// Question is what a member or a title asks.
type Question struct {
	// Gist has the distinct terms that carry the meaning, sorted.
	Gist []string

	wording contrast.Wording
}

// NewQuestion reads a question or a title.
func NewQuestion(text string) Question {
	return Question{
		Gist:    slices.Compact(slices.Sorted(analysis.Terms(analysis.Telling(analysis.Words(text))))),
		wording: contrast.NewWording(text),
	}
}

func (q Question) has(term string) bool {
	_, found := slices.BinarySearch(q.Gist, term)
	return found
}

func (q Question) differsFrom(other Question) bool {
	return contrast.Differ(q.wording, other.wording)
}

// TermsToJudge returns the terms whose frequencies Judge needs, beyond the question's own.
// It reads only the threads' scores and titles.
func TermsToJudge(question Question, threads []Thread) []string {
	var terms []string
	for _, thread := range threads {
		if thread.Score > closestRival*threads[0].Score {
			terms = append(terms, thread.Title.Gist...)
		}
	}
	slices.Sort(terms)
	return slices.DeleteFunc(slices.Compact(terms), question.has)
}

// Judge says how well the first thread answers the question.
// The corpus must cover the question's terms and those of TermsToJudge.
func Judge(corpus Corpus, question Question, threads []Thread) Confidence {
	if len(threads) == 0 {
		return Low
	}
	corpus.Documents += unseenDocuments
	top := threads[0]
	alike := corpus.share(question.Gist, top.Title.has) >= leastQuestionInTitle &&
		corpus.share(top.Title.Gist, question.has) >= leastTitleInQuestion
	strong := alike && !question.differsFrom(top.Title) && !corpus.hasRival(question, threads)
	switch {
	case strong && top.Authoritative && coverage(question.Gist, top.holder(top.Answer)) >= leastCoverage:
		return High
	case alike || corpus.share(question.Gist, top.holder(top.Best)) >= leastCoverage:
		return Medium
	default:
		return Low
	}
}

// hasRival reports whether a thread about something else scores nearly as well as the first.
// A twin that asks the opposite is a rival too, unless the question sides with the first.
func (c Corpus) hasRival(question Question, threads []Thread) bool {
	top := threads[0]
	return slices.ContainsFunc(threads[1:], func(other Thread) bool {
		twin := min(c.share(top.Title.Gist, other.Title.has), c.share(other.Title.Gist, top.Title.has)) >= leastTwinOverlap
		return other.Score > closestRival*top.Score &&
			(!twin || top.Title.differsFrom(other.Title) && !question.differsFrom(other.Title))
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

func coverage(terms []string, holds func(string) bool) float64 {
	var held float64
	for _, term := range terms {
		if holds(term) {
			held++
		}
	}
	return held / float64(len(terms))
}
