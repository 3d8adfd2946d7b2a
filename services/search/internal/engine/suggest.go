package engine

import (
	"context"
	"slices"
	"time"

	"github.com/hamlet/hamlet/internal/auth/authz"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/framing"
	"github.com/hamlet/hamlet/services/search/internal/insights"
	"github.com/hamlet/hamlet/services/search/internal/retrieval"
	"github.com/hamlet/hamlet/services/search/internal/section"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
	"github.com/hamlet/hamlet/services/search/internal/websearch"
)

func (e *Engine) SuggestAnswer(ctx context.Context, req *searchv1.SuggestAnswerRequest) (*searchv1.SuggestAnswerResponse, error) {
	found, err := e.find(ctx, e.withCommunityScope, req.GetQuestion())
	if err != nil {
		return nil, err
	}
	e.record(ctx, req.GetQuestion(), found)
	return e.respond(ctx, found, req.GetLimit()), nil
}

func (e *Engine) PreviewAnswer(ctx context.Context, req *searchv1.PreviewAnswerRequest) (*searchv1.SuggestAnswerResponse, error) {
	found, err := e.find(ctx, e.withCommunityScope, req.GetQuestion())
	if err != nil {
		return nil, err
	}
	return e.respond(ctx, found, req.GetLimit()), nil
}

// Answers implements [insights.Searcher].
func (e *Engine) Answers(ctx context.Context, question string, searched bool) (matched bool, err error) {
	if searched {
		err = e.withCommunityScope(ctx, func(s *scope) (err error) {
			matched, err = emptySearch{view: s.View}.matches(ctx, websearch.Parse(s.languages[0], question), retrieval.Filter{})
			return err
		})
	}
	if matched || err != nil {
		return matched, err
	}
	found, err := e.find(ctx, e.withCommunityScope, question)
	return found.confidence() == verdict.High, err
}

// record does nothing for a question to the whole network, which is no one community's.
func (e *Engine) record(ctx context.Context, text string, found findings) {
	question := insights.Question{Community: authz.CallerFrom(ctx).GetCommunity(), Text: text, Vector: found.vector}
	if found.confidence() == verdict.High {
		question.SettledBy = found.candidates[0].answer().ID
	}
	if question.Community != nil {
		e.Recorder.Record(question)
	}
}

// findings are the candidates for a question, best first, and the evidence about the first.
type findings struct {
	scope      *scope
	question   question
	hybrid     bool
	candidates []*candidate
	// threads has the verdict's input for each candidate.
	threads      []verdict.Thread
	evidence     verdict.Evidence
	descriptions descriptions
	// vector is the question's.
	vector vectors.Vector
}

func (found findings) confidence() verdict.Confidence {
	if len(found.candidates) == 0 {
		return verdict.Low
	}
	return found.evidence.Confidence()
}

// scopeOpener calls use with a scope, as [Engine.withCommunityScope] does.
type scopeOpener func(ctx context.Context, use func(*scope) error) error

// find calls the model and the community service only before and after the scope is open, so that no transaction waits for them.
func (e *Engine) find(ctx context.Context, open scopeOpener, text string) (findings, error) {
	found, err := e.retrieve(ctx, open, text)
	if err != nil {
		return found, err
	}
	ids := make([]string, len(found.candidates))
	for i, c := range found.candidates {
		ids[i] = c.answer().ID
	}
	found.descriptions, err = e.describe(ctx, ids)
	if err != nil {
		return found, err
	}
	for i, id := range ids {
		if found.descriptions[id].GetStanding().GetOutdated() { // It then counts as any reply does, and cannot deflect.
			found.threads[i].Authoritative = false
			found.threads[i].Solved = time.Time{}
		}
	}
	e.judge(ctx, &found)
	return found, nil
}

func (e *Engine) retrieve(ctx context.Context, open scopeOpener, text string) (found findings, err error) {
	const embeddedBytes = 800 // A model reads only the start.
	vector := e.Vectors.EmbedOne(ctx, framing.AskFirst(text, embeddedBytes))
	err = open(ctx, func(s *scope) (err error) {
		found, err = s.find(ctx, text, e.Vectors, vector)
		return err
	})
	return found, err
}

// judge chooses the first candidate, and gathers the evidence about it.
func (e *Engine) judge(ctx context.Context, found *findings) {
	if len(found.threads) == 0 {
		return
	}
	first := found.question.FirstToShow(found.threads)
	found.candidates[first].score = found.candidates[0].score
	moveToFront(found.candidates, first)
	moveToFront(found.threads, first)

	var embeddings *verdict.Embeddings
	if found.hybrid {
		words := e.Vectors.EmbedWords(ctx, found.question.Unmatched(found.threads[0]))
		embeddings = &verdict.Embeddings{Question: found.vector, Words: words}
	}
	found.evidence = found.question.Examine(found.threads, embeddings)
}

func (s *scope) find(ctx context.Context, text string, index *vectors.Index, vector vectors.Vector) (found findings, err error) {
	found = findings{scope: s, question: s.parseQuestion(text), vector: vector}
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
	return found, s.LoadFrequencies(ctx, titleTerms)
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
	found, err := e.retrieve(ctx, func(ctx context.Context, use func(*scope) error) error {
		return e.withScope(ctx, sections, func(s *scope) error {
			s.addLanguageOf(indexID)
			if err := s.include(ctx, indexID, nil); err != nil {
				return err
			}
			return use(s)
		})
	}, text)
	if err != nil {
		return nil, evidence, err
	}
	e.judge(ctx, &found)
	for _, c := range found.candidates {
		titles = append(titles, c.answer().Title)
	}
	return titles, found.evidence, nil
}
