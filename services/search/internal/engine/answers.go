package engine

import (
	"cmp"
	"context"
	"net/url"
	"unicode/utf8"

	"github.com/sourcegraph/conc/iter"

	"github.com/hamlet/hamlet/internal/auth/origin"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/analysis"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

const (
	defaultAnswers = 5
	maxContent     = 4000
)

// respond builds the response from the verdict and the candidates that are related to the question.
func (e *Engine) respond(ctx context.Context, found findings, limit int32) *searchv1.SuggestAnswerResponse {
	confidence := found.confidence()
	mode := "lexical"
	if found.hybrid {
		mode = "hybrid"
	}
	e.Verdicts.WithLabelValues(string(origin.From(ctx).Transport), string(confidence), mode).Inc()

	offered := func(i int) bool { return i == 0 && confidence != verdict.Low }
	var shown []int
	for i, thread := range found.threads {
		if len(shown) < int(cmp.Or(limit, defaultAnswers)) && (offered(i) || found.question.Related(thread, found.hybrid)) {
			shown = append(shown, i)
		}
	}
	// Parsing the answers' text takes a third of a lexical call, so it runs in parallel.
	answers := iter.Map(shown, func(i *int) *searchv1.Result {
		return found.answer(found.candidates[*i], found.threads[*i], offered(*i))
	})
	return &searchv1.SuggestAnswerResponse{
		Answers:       answers,
		Confidence:    string(confidence),
		ShouldDeflect: confidence == verdict.High,
		Mode:          mode,
	}
}

func (found findings) answer(c *candidate, thread verdict.Thread, withContent bool) *searchv1.Result {
	shown := *c.answer()
	shown.Content = c.content()
	result := found.scope.result(shown, float32(c.score), found.question.highlighter)
	found.descriptions.addTo(result)
	result.IsSolved = &shown.Solved
	result.MissingTerms = found.question.Missing(thread)
	if c.passage.Heading != "" {
		result.Section = &c.passage.Heading
		result.Url += (&url.URL{Fragment: c.passage.Anchor}).String()
	}
	if withContent {
		truncated := utf8.RuneCountInString(shown.Content) > maxContent
		if truncated {
			shown.Content = string([]rune(shown.Content)[:maxContent])
		}
		result.Content, result.ContentTruncated = &shown.Content, &truncated
	}
	return result
}

// content is the markdown of the answer, or of the article's section that matched.
func (c *candidate) content() string {
	if c.passage.Heading != "" {
		return c.passage.Shown
	}
	return c.answer().Content
}

// thread converts the candidate to the verdict's input.
func (c *candidate) thread(language analysis.Language) verdict.Thread {
	answer := c.answer()
	var opening string
	switch {
	case c.passage.Heading != "":
		opening = answer.Title
	case c.opening != nil && c.opening.ID != answer.ID:
		opening = c.opening.Content
	}
	t := verdict.NewThread(language, cmp.Or(c.passage.Heading, c.title()), opening, c.content())
	t.Score = c.lexical
	t.Similarity = c.similarity
	t.Authoritative = answer.IsSolution || answer.SourceType == "kb"
	if answer.IsSolution {
		t.Solved = answer.CreatedAt
	}
	return t
}
