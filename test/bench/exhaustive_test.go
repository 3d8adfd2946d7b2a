package bench_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hamlet/hamlet/test/bench/corpus"
)

// The formula of docs/search.md. Nothing here is shared with the search service.
const (
	k1, lengthWeight = 1.2, 0.75
	titleWeight      = 3
	solvedBoost      = 1.15
)

// With so few posts the service scores them all, so it must agree with the exhaustive ranking,
// except for the few threads that it drops as unrelated.
func TestASmallCommunityIsRankedExhaustively(t *testing.T) {
	threads := corpus.Synthetic(1, 2000)
	c := startSite(t).communityOf("small", threads)
	questions := slices.Concat(c.Questions(1, 30, oneLine), c.Questions(1, 10, long))
	var found int
	for i, best := range rankExhaustively(threads, questions) {
		titles := c.suggest(questions[i])
		kept := best.found(titles)
		assert.Equal(t, kept, best.found(titles[:min(kept, len(titles))]), "%s: %v must come before any others", questions[i], best)
		found += kept
	}
	assert.GreaterOrEqual(t, found, 5*len(questions)*9/10)
}

type scoredThread struct {
	title string
	score float64
}

// topFive has the best first, and after the fifth any that tie with it.
type topFive []scoredThread

func (top topFive) with(thread scoredThread) topFive {
	const tie = 1e-9
	if thread.score == 0 || len(top) >= 5 && thread.score < top[4].score-tie {
		return top
	}
	top = append(top, thread)
	slices.SortFunc(top, func(x, y scoredThread) int { return cmp.Compare(y.score, x.score) })
	fifth := top[min(5, len(top))-1].score
	return slices.DeleteFunc(top, func(t scoredThread) bool { return t.score < fifth-tie })
}

func (top topFive) found(titles []string) (count int) {
	for _, thread := range top {
		if slices.Contains(titles, thread.title) {
			count++
		}
	}
	return min(5, count)
}

// askedTerm is a term of some of the questions.
type askedTerm struct {
	times       map[int]float64 // by question
	posts       float64         // how many posts have it
	title, body float64         // its counts in the current post
}

// rankExhaustively scores every post of a synthetic corpus for every question. It reads the threads twice, and keeps none.
func rankExhaustively(threads corpus.Threads, questions []string) []topFive {
	asked := map[string]*askedTerm{}
	for i, question := range questions {
		for _, stem := range stems(question) {
			if asked[stem] == nil {
				asked[stem] = &askedTerm{times: map[int]float64{}}
			}
			asked[stem].times[i]++
		}
	}

	var posts, titleWords, bodyWords float64
	for thread := range threads {
		title := stems(thread.Title)
		for _, post := range thread.Posts {
			body := stems(post)
			posts++
			titleWords += float64(len(title))
			bodyWords += float64(len(body))
			eachAsked(asked, title, body, func(term *askedTerm) { term.posts++ })
		}
	}

	tops := make([]topFive, len(questions))
	ofPost, ofThread := make([]float64, len(questions)), make([]float64, len(questions))
	for thread := range threads {
		title := stems(thread.Title)
		clear(ofThread)
		for _, post := range thread.Posts {
			body := stems(post)
			titleSize := float64(len(title)) * posts / titleWords
			wholeSize := float64(titleWeight*len(title)+len(body)) * posts / (titleWeight*titleWords + bodyWords)
			clear(ofPost)
			eachAsked(asked, title, body, func(term *askedTerm) {
				idf := math.Log(1 + (posts-term.posts+0.5)/(term.posts+0.5))
				score := idf * (bm25(titleWeight*term.title+term.body, wholeSize) + bm25(term.title, titleSize))
				for question, times := range term.times {
					ofPost[question] += score * (1 + math.Log(times))
				}
			})
			for i, score := range ofPost {
				ofThread[i] = max(ofThread[i], score)
			}
		}
		for i, score := range ofThread {
			if thread.Solved {
				score *= solvedBoost
			}
			tops[i] = tops[i].with(scoredThread{thread.Title, score})
		}
	}
	return tops
}

// eachAsked visits, once and with its counts, each asked term that a post has.
func eachAsked(asked map[string]*askedTerm, title, body []string, visit func(*askedTerm)) {
	var present []*askedTerm
	for i, stem := range slices.Concat(title, body) {
		term := asked[stem]
		if term == nil {
			continue
		}
		if term.title+term.body == 0 {
			present = append(present, term)
		}
		if i < len(title) {
			term.title++
		} else {
			term.body++
		}
	}
	for _, term := range present {
		visit(term)
		term.title, term.body = 0, 0
	}
}

func bm25(count, size float64) float64 {
	return count * (k1 + 1) / (count + k1*(1-lengthWeight+lengthWeight*size))
}

func stems(text string) (all []string) {
	for word := range strings.FieldsSeq(text) {
		if stem := corpus.Stem(word); stem != "" {
			all = append(all, stem)
		}
	}
	return all
}
