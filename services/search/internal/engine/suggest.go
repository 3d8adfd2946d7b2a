package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/snippet"
)

const (
	defaultAnswers = 5
	// The verdict weighs this many threads whatever the limit, and so does not depend on it.
	maxAnswers = 10
)

// suggestion is a thread or an article.
type suggestion struct {
	score        float64
	best, answer document
}

type question struct {
	text        string
	bag         rank.Bag
	highlighter *snippet.Highlighter
}

func readQuestion(text string) question {
	q := question{text: text, bag: rank.Bag{}, highlighter: &snippet.Highlighter{}}
	words := analysis.Words(text)
	telling := analysis.Telling(words)
	q.bag.Add(telling, words)
	for _, word := range telling {
		q.highlighter.Mark(word)
	}
	return q
}

func (q question) terms() []string { return slices.Collect(maps.Keys(q.bag)) }

func (e *Engine) SuggestAnswer(ctx context.Context, req *searchv1.SuggestAnswerRequest) (*searchv1.SuggestAnswerResponse, error) {
	q := readQuestion(req.GetQuestion())
	s, err := e.openScope(ctx, q.terms())
	if err != nil {
		return nil, err
	}
	return e.suggest(ctx, s, q, req.GetLimit())
}

func (e *Engine) suggest(ctx context.Context, s scope, q question, limit int32) (*searchv1.SuggestAnswerResponse, error) {
	// A solved thread is shown as its solution, so it earns the boost whichever of its posts matches best.
	by, found := ranking{rank.NewScorer(s.corpus, q.bag), "solved OR source_type = 'kb'"}, hits{}
	probes := planProbes(s.space, by.Terms, s.corpus.Documents, maxCandidates)
	if err := e.gather(ctx, found, by, s.visible, probes, maxCandidates); err != nil {
		return nil, err
	}
	for _, joining := range s.joining {
		if err := e.gatherJoining(ctx, found, by, joining, q); err != nil {
			return nil, err
		}
	}
	suggestions, err := e.suggestions(ctx, s, bestOfEachThread(found.ranked()))
	if err != nil {
		return nil, err
	}
	confidence, err := e.judge(ctx, s, rank.NewQuestion(q.text), suggestions)
	if err != nil {
		return nil, err
	}

	response := &searchv1.SuggestAnswerResponse{Confidence: string(confidence), ShouldDeflect: confidence == rank.High}
	for _, suggested := range suggestions[:min(len(suggestions), int(cmp.Or(limit, defaultAnswers)))] {
		response.Answers = append(response.Answers, e.result(s, suggested.answer, suggested.score, q.highlighter))
	}
	return response, nil
}

func bestOfEachThread(ranked []hit) []hit {
	var best []hit
	seen := map[uuid.UUID]bool{}
	for _, h := range ranked {
		if len(best) < maxAnswers && !seen[h.thread] {
			seen[h.thread] = true
			best = append(best, h)
		}
	}
	return best
}

// suggestions shows each thread as its solution, or else as its best post.
func (e *Engine) suggestions(ctx context.Context, s scope, best []hit) ([]suggestion, error) {
	threadIDs := make([]string, len(best))
	for i, h := range best {
		threadIDs[i] = h.thread.String()
	}
	solutionIDs, err := e.queries.ListSolutions(ctx, indexesOf(best), threadIDs)
	if err != nil {
		return nil, err
	}
	documents, err := e.documents(ctx, s, best, solutionIDs...)
	if err != nil {
		return nil, err
	}
	solutions := map[string]document{}
	for _, d := range documents {
		if d.IsSolution {
			solutions[d.ThreadID] = d
		}
	}
	var suggestions []suggestion
	for _, h := range best {
		post, ok := documents[h.id.String()]
		if !ok {
			continue
		}
		answer, solved := solutions[post.ThreadID]
		if !solved {
			answer = post
		}
		suggestions = append(suggestions, suggestion{score: h.score, best: post, answer: answer})
	}
	return suggestions, nil
}

func (e *Engine) judge(ctx context.Context, s scope, asked rank.Question, suggestions []suggestion) (rank.Confidence, error) {
	threads := make([]rank.Thread, len(suggestions))
	for i, suggested := range suggestions {
		threads[i] = rank.Thread{
			Score:         suggested.score,
			Title:         rank.NewQuestion(suggested.answer.Title),
			Best:          func() []analysis.Word { return analysis.Words(suggested.best.Content) },
			Answer:        func() []analysis.Word { return analysis.Words(suggested.answer.Content) },
			Authoritative: suggested.answer.IsSolution || suggested.answer.SourceType == "kb",
		}
	}
	if err := e.loadFrequencies(ctx, s, rank.TermsToJudge(asked, threads)); err != nil {
		return "", err
	}
	return rank.Judge(s.corpus, asked, threads), nil
}
