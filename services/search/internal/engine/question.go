package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
	"github.com/hamlet/hamlet/services/search/internal/spelling"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

// question is natural language: unlike a keyword query, it has no operators.
type question struct {
	verdict.Question
	bag         rank.Bag
	highlighter *snippet.Highlighter
}

// parseQuestion analyses the text in each language of the scope.
func (s *scope) parseQuestion(text string) question {
	q := question{bag: rank.Bag{}, highlighter: &snippet.Highlighter{}}
	for _, language := range s.languages {
		q.Question = verdict.NewQuestion(language, text, s.Corpus)
		bag := rank.Bag{}
		contentWords := analysis.ContentWords(q.Whole.Words)
		bag.Add(contentWords, q.Whole.Words)
		maps.Copy(q.bag, bag)
		for _, word := range contentWords {
			q.highlighter.Mark(word)
		}
	}
	return q
}

// correctTypos adds to the question the likeliest correction of each word that no document has.
func (s *scope) correctTypos(ctx context.Context, q question) error {
	terms := slices.Sorted(maps.Keys(q.bag))
	if err := s.LoadFrequencies(ctx, terms); err != nil {
		return err
	}
	guesses := spelling.Guess(terms, s.Corpus.Frequency)
	if err := s.LoadFrequencies(ctx, guesses.Terms()); err != nil {
		return err
	}
	for _, term := range guesses.Likeliest(s.Corpus.Frequency) {
		q.bag[term] = max(1, q.bag[term])
		q.highlighter.Mark(analysis.Word{Term: term})
	}
	return nil
}
