package analysis

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Text is a title or a body, with all the terms under which it is found.
type Text struct {
	Words []Word
	// Aliases are in the order of their first words.
	Aliases []Alias
	// Subwords has the phrases inside compound words, such as "socket timeout exception" in SocketTimeoutException.
	Subwords [][]Word
}

// Alias is another term for the words from First to Last: wifi for Wi-Fi, or a word without its diacritics.
type Alias struct {
	Word
	First, Last int
}

const (
	// A longer run of hyphenated words is a slug or an id, which nobody writes as one word.
	maxJoined = 3
	// A word with more subwords is a key or a hash.
	maxSubwords = 8
)

// Analyse returns a text's words, and the other ways in which a query may spell them.
func (l Language) Analyse(text string) Text { return l.withVariants(text, l.Words(text)) }

// Skim is a faster [Language.Analyse] for finding terms whose first bytes are among initials. Other terms may be wrong.
func (l Language) Skim(text, initials string) Text {
	if l != English { // Its stemmer never changes a word's first letter, as Irish's does.
		return l.Analyse(text)
	}
	const lowerCase = 'a' - 'A'
	return l.withVariants(text, l.words(text, func(written string) bool {
		return !mayHaveVariants(written) && strings.IndexByte(initials, written[0]|lowerCase) < 0
	}))
}

func (l Language) withVariants(text string, words []Word) Text {
	g := l.grammar()
	t := Text{Words: words}
	for i, word := range t.Words {
		written := text[word.Start:word.End]
		if i+1 < len(t.Words) && t.Words[i+1].Bond == Hyphenated {
			t.addJoined(g, text, i)
		}
		if !mayHaveVariants(written) {
			continue
		}
		known := g.lookUp(written)
		if known.plainTerm != "" {
			word.Term = known.plainTerm
			t.Aliases = append(t.Aliases, Alias{Word: word, First: i, Last: i})
		}
		t.addSubwords(known.subwords, i)
	}
	return t
}

// Variants returns the words of the aliases and the subwords.
func (t Text) Variants() []Word {
	variants := slices.Concat(t.Subwords...)
	for _, alias := range t.Aliases {
		variants = append(variants, alias.Word)
	}
	return variants
}

// AliasPairs yields the bigrams of fused words without their diacritics, where those differ from [Pairs].
func (t Text) AliasPairs() iter.Seq[string] {
	var plain []Word
	for _, alias := range t.Aliases {
		if alias.First == alias.Last {
			if plain == nil {
				plain = slices.Clone(t.Words)
			}
			plain[alias.First].Term = alias.Term
		}
	}
	for i := 1; i < len(plain); i++ {
		if SameTerms(plain[i-1:i+1], t.Words[i-1:i+1]) {
			plain[i].Bond = Apart
		}
	}
	return Pairs(plain, Fused)
}

// mayHaveVariants is false for most words: those of lower-case ASCII letters, with an optional initial capital.
func mayHaveVariants(word string) bool {
	for i := range len(word) {
		if c := word[i]; (c < 'a' || c > 'z') && (i > 0 || c < 'A' || c > 'Z') {
			return true
		}
	}
	return false
}

// addJoined adds the hyphenated words that start at first, written as one.
func (t *Text) addJoined(g *grammar, text string, first int) {
	from, to := first, first+1
	for from > 0 && t.Words[from].Bond == Hyphenated && to-from <= maxJoined {
		from--
	}
	for to < len(t.Words) && t.Words[to].Bond == Hyphenated && to-from <= maxJoined {
		to++
	}
	if to-from > maxJoined {
		return
	}
	for last := first + 1; last < to && !areNumbers(text, t.Words[last-1], t.Words[last]); last++ {
		joined := Word{Start: t.Words[first].Start, End: t.Words[last].End}
		joined.Term = g.lookUp(strings.ReplaceAll(text[joined.Start:joined.End], "-", "")).term
		t.Aliases = append(t.Aliases, Alias{Word: joined, First: first, Last: last})
	}
}

// areNumbers reports whether joining two words would run digits together, turning 1-2 into 12.
func areNumbers(text string, before, word Word) bool {
	return unicode.IsDigit(lastRune(text[:before.End])) && unicode.IsDigit(firstRune(text[word.Start:]))
}

// addSubwords adds the subwords of t.Words[at]. The phrases' offsets are relative to that word.
func (t *Text) addSubwords(phrases [][]Word, at int) {
	word := t.Words[at]
	for _, phrase := range phrases {
		phrase = slices.Clone(phrase)
		for i := range phrase {
			phrase[i].Start += word.Start
			phrase[i].End += word.Start
		}
		// The 5 of 1.5GB stays tied to the 1.
		if word.Bond == Fused && unicode.IsDigit(firstRune(phrase[0].Term)) && phrase[0].Start == word.Start {
			phrase[0].Bond = Fused
			phrase = slices.Insert(phrase, 0, t.Words[at-1])
			phrase[0].Bond = Apart
		}
		t.Subwords = append(t.Subwords, phrase)
	}
}
