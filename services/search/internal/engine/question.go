package engine

import (
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
)

// question is prose, in which nothing is syntax.
type question struct {
	bag         rank.Bag
	highlighter *snippet.Highlighter
}

func readQuestion(text string) question {
	q := question{bag: rank.Bag{}, highlighter: &snippet.Highlighter{}}
	words := analysis.Words(text)
	telling := analysis.Telling(words)
	q.bag.Add(telling, words)
	for _, word := range telling {
		q.highlighter.Mark(word)
	}
	return q
}
