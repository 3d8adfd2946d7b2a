package engine

import (
	"context"
	"slices"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/section"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

func (e *Engine) SuggestAnswer(ctx context.Context, req *searchv1.SuggestAnswerRequest) (*searchv1.SuggestAnswerResponse, error) {
	found, err := e.find(ctx, e.withCommunityScope, req.GetQuestion())
	if err != nil {
		return nil, err
	}
	return e.respond(ctx, found, req.GetLimit()), nil
}

// findings are the candidates for a question, best first, and the evidence about the first.
type findings struct {
	scope      *scope
	question   question
	hybrid     bool
	candidates []*candidate
	// threads has the verdict's input for each candidate.
	threads  []verdict.Thread
	evidence verdict.Evidence
}

// scopeOpener calls use with a scope, as [Engine.withCommunityScope] does.
type scopeOpener func(ctx context.Context, use func(*scope) error) error

// find calls the model only before and after the scope is open, so that no transaction waits for it.
func (e *Engine) find(ctx context.Context, open scopeOpener, text string) (found findings, err error) {
	var vector vectors.Vector
	if embedded := e.Vectors.Embed(ctx, askFirst(text)); embedded != nil {
		vector = embedded[0]
	}
	err = open(ctx, func(s *scope) (err error) {
		found, err = s.find(ctx, text, e.Vectors, vector)
		return err
	})
	if err != nil || len(found.threads) == 0 {
		return found, err
	}
	var embeddings *verdict.Embeddings
	if found.hybrid {
		words := e.Vectors.EmbedWords(ctx, found.question.Unmatched(found.threads[0]))
		embeddings = &verdict.Embeddings{Question: vector, Words: words}
	}
	found.evidence = found.question.Examine(found.threads, embeddings)
	return found, nil
}

// askFirst puts what a long text asks at its start, since a model reads only the start.
func askFirst(text string) string {
	const maxUnchangedBytes = 800
	if len(text) <= maxUnchangedBytes {
		return text
	}
	return framing.Ask(text) + "\n" + text
}

func (s *scope) find(ctx context.Context, text string, index *vectors.Index, vector vectors.Vector) (found findings, err error) {
	found = findings{scope: s, question: s.parseQuestion(text)}
	if len(found.question.Whole.Words) == 0 {
		return found, nil
	}
	if err := s.correctTypos(ctx, found.question); err != nil {
		return found, err
	}
	found.candidates, found.hybrid, err = s.candidates(ctx, found.question, index, vector)
	if err != nil || len(found.candidates) == 0 {
		return found, err
	}
	language := s.languageOf(found.candidates[0].indexID)
	if len(s.languages) > 1 {
		found.question.Question = verdict.NewQuestion(language, text, s.Corpus)
	}
	for _, c := range found.candidates {
		found.threads = append(found.threads, c.thread(language))
	}
	titleTerms := slices.Collect(analysis.Terms(analysis.ContentWords(found.threads[0].Title.Words)))
	if err := s.LoadFrequencies(ctx, titleTerms); err != nil {
		return found, err
	}
	first := found.question.FirstToShow(found.threads)
	found.candidates[first].score = found.candidates[0].score
	moveToFront(found.candidates, first)
	moveToFront(found.threads, first)
	return found, nil
}

func moveToFront[T any](list []T, at int) {
	moved := list[at]
	copy(list[1:], list[:at])
	list[0] = moved
}

// Examine returns the titles of the candidates for a question, and the evidence about the first. Only fitverdict uses it.
func (e *Engine) Examine(
	ctx context.Context, indexID int32, sections section.Set, text string,
) (titles []string, evidence verdict.Evidence, err error) {
	found, err := e.find(ctx, func(ctx context.Context, use func(*scope) error) error {
		return e.withScope(ctx, sections, func(s *scope) error {
			s.addLanguageOf(indexID)
			if err := s.include(ctx, indexID, nil); err != nil {
				return err
			}
			return use(s)
		})
	}, text)
	for _, c := range found.candidates {
		titles = append(titles, c.answer().Title)
	}
	return titles, found.evidence, err
}
