package bench_test

import (
	"math/rand/v2"
	"strings"
)

// A thread's first post opens it, and the second is its solution if it is solved.
type thread struct {
	title  string
	posts  []string
	solved bool
}

// corpus makes up threads and questions, the same ones for the same seed. Words follow a Zipf-Mandelbrot law,
// and each thread keeps returning to a few of its own, as a real one does.
type corpus struct {
	random *rand.Rand
	ranks  *rand.Zipf
}

const vocabulary = 200_000

var commonWords = strings.Fields("the to a i is and in of it that for this you with on not have be but as can if when my")

func newCorpus(seed uint64) *corpus {
	random := rand.New(rand.NewPCG(seed, 0))
	return &corpus{random: random, ranks: rand.NewZipf(random, 1.3, 30, vocabulary-1)}
}

// threads returns threads of one to seven posts, which have so many posts in all.
func (c *corpus) threads(posts int) []thread {
	var threads []thread
	for posts > 0 {
		subject := c.subject()
		t := thread{title: c.text(5+c.random.IntN(8), subject, 0.8)}
		for range min(posts, 1+c.random.IntN(7)) {
			t.posts = append(t.posts, c.text(15+int(c.random.ExpFloat64()*85), subject, 0.2))
		}
		t.solved = len(t.posts) > 1 && c.random.IntN(2) == 0
		threads, posts = append(threads, t), posts-len(t.posts)
	}
	return threads
}

// question asks about one of the threads, partly in its title's words.
func (c *corpus) question(threads []thread, words int) string {
	return c.text(words, strings.Fields(threads[c.random.IntN(len(threads))].title), 0.6)
}

func (c *corpus) subject() []string {
	subject := make([]string, 8)
	for i := range subject {
		subject[i] = spell(c.ranks.Uint64())
	}
	return subject
}

// text has 40% common words. Of the others, the share onSubject comes from the subject.
func (c *corpus) text(length int, subject []string, onSubject float64) string {
	words := make([]string, length)
	for i := range words {
		switch {
		case i > 0 && c.random.Float64() < 0.4:
			words[i] = commonWords[c.random.IntN(1+c.random.IntN(len(commonWords)))]
		case c.random.Float64() < onSubject:
			words[i] = subject[c.random.IntN(len(subject))]
		default:
			words[i] = spell(c.ranks.Uint64())
		}
	}
	return strings.Join(words, " ")
}

// spell gives commoner words fewer syllables, and none an ending that stemming would take off.
func spell(rank uint64) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var word []byte
	for n := rank + 1; n > 0; n /= uint64(len(consonants) * len(vowels)) {
		word = append(word, consonants[n%uint64(len(consonants))], vowels[n/uint64(len(consonants))%uint64(len(vowels))])
	}
	return string(word) + "k"
}
