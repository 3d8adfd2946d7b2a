package corpus

import (
	"math"
	"math/rand/v2"
	"strings"
)

// These make the lengths of posts and titles, the distinct terms of a post, and the share of posts
// that have the nth commonest term, resemble those of ai.stackexchange.com.
const (
	medianPostWords = 115
	postWordsSpread = 0.78
	maxPostWords    = 3000
	anotherReply    = 0.63 // so a thread has 2.7 posts on average

	subjectWords = 12
	commonShare  = 0.48
	subjectShare = 0.15 // share of a post's uncommon words that come from its thread's subject
	repeatShare  = 0.19 // share of them that repeat an earlier word of the post
	jargonShare  = 0.07 // share of new words that come from the community's jargon
)

// Synthetic generates threads with the given total of posts. The same seed gives the same threads.
func Synthetic(seed uint64, posts int) Threads {
	return First(posts, func(yield func(Thread) bool) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := writer{
			random:     random,
			common:     rand.NewZipf(random, 1.01, 2, uint64(len(commonWords)-1)),
			jargon:     rand.NewZipf(random, 1.2, 3, 100),
			vocabulary: rand.NewZipf(random, 1.5, 160, 5_000_000),
		}
		for yield(w.thread()) {
		}
	})
}

// Stem returns a synthetic word in lower case and without its ending, or "" if it is a common one.
func Stem(word string) string { return strings.ToLower(word[:strings.LastIndexByte(word, 'k')+1]) }

// writer generates text. It identifies a word by its frequency rank.
type writer struct {
	random                     *rand.Rand
	common, jargon, vocabulary *rand.Zipf
}

func (w writer) thread() Thread {
	subject := make([]uint64, subjectWords)
	for i := range subject {
		subject[i] = w.newWord()
	}
	thread := Thread{Title: w.title(subject), Posts: []string{w.post(subject)}}
	for w.chance(anotherReply) {
		thread.Posts = append(thread.Posts, w.post(subject))
	}
	thread.Solved = len(thread.Posts) > 1 && w.chance(0.5)
	return thread
}

func (w writer) title(subject []uint64) string {
	var text []byte
	for _, rank := range subject[:3+w.random.IntN(6)] {
		for w.chance(0.44) {
			text = append(append(text, commonWords[w.common.Uint64()]...), ' ')
		}
		text = append(w.spell(text, rank), ' ')
	}
	text[0] = upper(text[0])
	text[len(text)-1] = '?'
	return string(text)
}

func (w writer) post(subject []uint64) string {
	length := min(maxPostWords, 3+int(medianPostWords*math.Exp(postWordsSpread*w.random.NormFloat64())))
	text := make([]byte, 0, 7*length)
	used := make([]uint64, 0, length)
	gap := ""
	for range length {
		text = append(text, gap...)
		start := len(text)
		if w.chance(commonShare) {
			text = append(text, commonWords[w.common.Uint64()]...)
		} else {
			used = append(used, w.nextWord(subject, used))
			text = w.spell(text, used[len(used)-1])
		}
		if gap == "" || gap[0] == '.' {
			text[start] = upper(text[start])
		}
		gap = w.gap()
	}
	return string(append(text, '.'))
}

func (w writer) nextWord(subject, used []uint64) uint64 {
	switch draw := w.random.Float64(); {
	case draw < subjectShare:
		return subject[w.random.IntN(1+w.random.IntN(len(subject)))]
	case draw < subjectShare+repeatShare && len(used) > 0:
		return used[w.random.IntN(len(used))]
	default:
		return w.newWord()
	}
}

func (w writer) newWord() uint64 {
	if w.chance(jargonShare) {
		return w.jargon.Uint64()
	}
	return w.vocabulary.Uint64()
}

func (w writer) gap() string {
	switch draw := w.random.IntN(100); {
	case draw < 2:
		return ".\n\n"
	case draw < 6:
		return ". "
	case draw < 11:
		return ", "
	default:
		return " "
	}
}

var endings = []string{"", "", "", "", "", "s", "s", "ed", "ing"}

// spell gives a word two syllables, or more if it is rare, and then a k, where English stemming stops.
func (w writer) spell(text []byte, rank uint64) []byte {
	const consonants, vowels = "bdfghlmnprstvz", "aeiou"
	const syllables = uint64(len(consonants) * len(vowels))
	for n := rank + syllables; n > 0; n /= syllables {
		text = append(text, consonants[n%syllables/uint64(len(vowels))], vowels[n%uint64(len(vowels))])
	}
	return append(append(text, 'k'), endings[w.random.IntN(len(endings))]...)
}

func (w writer) chance(of float64) bool { return w.random.Float64() < of }

func upper(letter byte) byte { return letter - 'a' + 'A' }
