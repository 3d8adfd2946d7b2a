package engine

import (
	"context"

	draftsv1 "github.com/hamlet/hamlet/proto/hamlet/drafts/v1"
	searchv1 "github.com/hamlet/hamlet/proto/hamlet/search/v1"
	"github.com/hamlet/hamlet/services/search/internal/verdict"
)

const maxSimilar = 3

func (e *Engine) FindSimilar(ctx context.Context, req *searchv1.FindSimilarRequest) (*searchv1.FindSimilarResponse, error) {
	found, err := e.find(ctx, e.withCommunityScope, req.GetTitle())
	if err != nil {
		return nil, err
	}
	response := &searchv1.FindSimilarResponse{}
	for i, c := range found.candidates {
		answer := c.answer()
		worthReading := i == 0 && found.evidence.Confidence() != verdict.Low
		if answer.SourceType == "kb" || !worthReading && !found.question.Resembles(c.title()) {
			continue
		}
		result := found.answer(c, found.threads[i], false)
		thread := &draftsv1.SimilarTopic{Title: result.GetTitle(), Status: "open", TopicId: &result.TopicId.Value, Url: &result.Url}
		if answer.Solved {
			thread.Status = "solved"
		}
		response.Threads = append(response.Threads, thread)
		if len(response.GetThreads()) == maxSimilar {
			break
		}
	}
	for _, title := range req.GetOtherTitles() {
		if found.question.Resembles(title) {
			response.SimilarTitles = append(response.SimilarTitles, title)
		}
	}
	return response, nil
}
