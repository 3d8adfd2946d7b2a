package verdict

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/plaintext"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

// Text is an analysed question, title or post.
type Text struct {
	Source string
	// Variants are other spellings of the words, such as wifi for Wi-Fi.
	Words, Variants []analysis.Word
}

func analyse(language analysis.Language, text string) Text {
	analysed := language.Analyse(text)
	return Text{Source: text, Words: analysed.Words, Variants: analysed.Variants()}
}

// keywords returns the content words, without repeated terms.
func (t Text) keywords() []analysis.Word {
	seen := terms{}
	return slices.DeleteFunc(slices.Clone(analysis.ContentWords(t.Words)), func(word analysis.Word) bool {
		repeated := seen[word.Term]
		seen[word.Term] = true
		return repeated
	})
}

func (t Text) original(word analysis.Word) string { return t.Source[word.Start:word.End] }

func (t Text) lower(words ...analysis.Word) []string {
	spelled := make([]string, len(words))
	for i, word := range words {
		spelled[i] = strings.ToLower(t.original(word))
	}
	return spelled
}

// isName is true of a word with a digit, or with a capital that does not open a sentence.
func (t Text) isName(word analysis.Word) bool {
	spelled := t.original(word)
	before := strings.TrimRight(t.Source[:word.Start], " ")
	opens := before == "" || strings.ContainsAny(before[len(before)-1:], ".?!\n")
	return strings.ContainsFunc(spelled, unicode.IsDigit) || !opens && spelled != strings.ToLower(spelled)
}

// Thread is a thread or an article's section that was found.
type Thread struct {
	Title Text
	// These are analysed lazily, because most threads are never shown.
	opening, answer func() Text
	// Score is the lexical score. Similarity is zero without a model.
	Score      float64
	Similarity vectors.Similarity
	// Authoritative is set if the answer is an accepted solution or an article.
	Authoritative bool
	// Solved is when a solution was written, and zero for any other answer.
	Solved time.Time
}

// NewThread reads a thread. The answer is the post that is shown, and the opening post is empty if it is that post.
func NewThread(language analysis.Language, title, opening, answer string) Thread {
	return Thread{
		Title:   analyse(language, framing.Strip(title)),
		opening: sync.OnceValue(func() Text { return analyse(language, plaintext.Searchable(opening)) }),
		answer:  sync.OnceValue(func() Text { return analyse(language, plaintext.Searchable(answer)) }),
	}
}

func (t Thread) all() []Text { return []Text{t.Title, t.opening(), t.answer()} }

type terms map[string]bool

// presentIn reports, for each word's term, whether any of the texts has it.
func presentIn(words []analysis.Word, texts ...Text) terms {
	present := make(terms, len(words))
	for _, word := range words {
		present[word.Term] = false
	}
	for _, text := range texts {
		for _, spellings := range [][]analysis.Word{text.Words, text.Variants} {
			for _, word := range spellings {
				if _, wanted := present[word.Term]; wanted {
					present[word.Term] = true
				}
			}
		}
	}
	return present
}

func (present terms) lacking(words []analysis.Word) []analysis.Word {
	return slices.DeleteFunc(slices.Clone(words), func(word analysis.Word) bool { return present[word.Term] })
}
