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
	leastTwinOverlap     = 0.8 // of each one's weight, in the other

	// A title has room for details that a question leaves out, but one or two words in common may be chance.
	leastTitleInFullQuestion = 0.5
	fullQuestionTerms        = 3 // that the title has too

	// A question that paraphrases a title needs a clearer lead than one that repeats it.
	closestRival       = 0.8 // of the best score
	closestRivalOfTwin = 0.9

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
	held := map[string]bool{}
	for _, word := range post() {
		held[word.Term] = true
	}
	return func(term string) bool { return held[term] || t.Title.has(term) }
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
	question = question.spelledAs(top.Title, corpus)
	alike := corpus.alike(question, top.Title)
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

// alike reports whether the question and the title each hold enough of the other.
func (c Corpus) alike(question, title Question) bool {
	leastTitle := leastTitleInQuestion
	if count(question.Gist, title.has) >= fullQuestionTerms {
		leastTitle = leastTitleInFullQuestion
	}
	return c.share(question.Gist, title.has) >= leastQuestionInTitle && c.share(title.Gist, question.has) >= leastTitle
}

// twins have nearly the same words.
func (c Corpus) twins(x, y Question) bool {
	return min(c.share(x.Gist, y.has), c.share(y.Gist, x.has)) >= leastTwinOverlap
}

// hasRival reports whether a thread about something else scores nearly as well as the first.
// A twin that asks the opposite is a rival too, unless the question sides with the first.
func (c Corpus) hasRival(question Question, threads []Thread) bool {
	top, closest := threads[0], closestRival
	if c.twins(question, top.Title) {
		closest = closestRivalOfTwin
	}
	return slices.ContainsFunc(threads[1:], func(other Thread) bool {
		return other.Score > closest*top.Score &&
			(!c.twins(top.Title, other.Title) || top.Title.differsFrom(other.Title) && !question.differsFrom(other.Title))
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
	return float64(count(terms, holds)) / float64(len(terms))
}

func count(terms []string, holds func(string) bool) int {
	var held int
	for _, term := range terms {
		if holds(term) {
			held++
		}
	}
	return held
}
