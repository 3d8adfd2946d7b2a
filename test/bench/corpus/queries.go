package corpus

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
)

const (
	sampleSize  = 5000
	maxKeywords = 3
)

// Sample is a random sample of a corpus's threads, from which it generates queries.
type Sample struct {
	// Posts counts those of the whole corpus, and LastTitle is that of its last thread.
	Posts     int
	LastTitle string

	threads []Thread
}

// NewSample reads the threads once.
func NewSample(threads Threads) (Sample, error) {
	var s Sample
	random := rand.New(rand.NewPCG(0, 0))
	seen := 0
	for thread := range threads {
		s.Posts += len(thread.Posts)
		s.LastTitle = thread.Title
		if len(keywordsOf(words(thread.Title))) < maxKeywords {
			continue
		}
		seen++
		if len(s.threads) < sampleSize {
			s.threads = append(s.threads, thread)
		} else if i := random.IntN(seen); i < sampleSize {
			s.threads[i] = thread
		}
	}
	if len(s.threads) == 0 {
		return s, errors.New("no thread has a title with three keywords to ask about")
	}
	return s, nil
}

// Questions returns questions of `length` shuffled words each: some of a thread's title, and then
// as many from its posts as from another thread's. So none is a copy of a post.
func (s Sample) Questions(seed uint64, count, length int) []string {
	random := rand.New(rand.NewPCG(seed, uint64(length)))
	questions := make([]string, count)
	for i := range questions {
		thread := pick(random, s.threads)
		keywords := shuffled(random, keywordsOf(words(thread.Title)))
		question := keywords[:min((len(keywords)*3+4)/5, length/2)]
		sources := [][]string{thread.words(), pick(random, s.threads).words()}
		for len(question) < length {
			question = append(question, pick(random, pick(random, sources)))
		}
		questions[i] = strings.Join(shuffled(random, question), " ") + "?"
	}
	return questions
}

// Searches are one to three keywords of a title. A tenth each are a phrase, have an `or`, and exclude a word.
func (s Sample) Searches(seed uint64, count int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	searches := make([]string, count)
	for i := range searches {
		thread := pick(random, s.threads)
		keywords := shuffled(random, keywordsOf(words(thread.Title)))
		switch draw := random.IntN(100); {
		case draw < 20:
			searches[i] = keywords[0]
		case draw < 50:
			searches[i] = strings.Join(keywords[:2], " ")
		case draw < 70:
			searches[i] = strings.Join(keywords[:3], " ")
		case draw < 80:
			searches[i] = `"` + phrase(random, words(thread.Title)) + `"`
		case draw < 90:
			searches[i] = keywords[0] + " " + keywords[1] + " or " + keywords[2]
		default:
			searches[i] = keywords[0] + " -" + keywords[1]
		}
	}
	return searches
}

// phrase runs from one keyword to the next.
func phrase(random *rand.Rand, title []string) string {
	var positions []int
	for i, word := range title {
		if !isCommon[word] {
			positions = append(positions, i)
		}
	}
	first := random.IntN(len(positions) - 1)
	return strings.Join(title[positions[first]:positions[first+1]+1], " ")
}

func (t Thread) words() []string { return words(t.Title + " " + strings.Join(t.Posts, " ")) }

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func keywordsOf(words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return isCommon[word] })
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func shuffled(random *rand.Rand, words []string) []string {
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return words
}
