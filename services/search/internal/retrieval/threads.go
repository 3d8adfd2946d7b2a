package retrieval

import (
	"context"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/segment"
)

// TopThreads returns the best post of each of the top k threads and articles that have any of the terms.
// It appends the top few other articles, because a long article scores far below its best section.
func (v *View) TopThreads(ctx context.Context, bag rank.Bag, k int) ([]Hit, error) {
	// A solved thread is shown as its solution, so it earns the boost whichever of its posts matches best.
	const boosted = segment.InSolvedThread | segment.Article
	scoring, err := v.newScoring(ctx, bag)
	if err != nil {
		return nil, err
	}
	const maxArticles = 3
	found, articles := topK{k: k}, topK{k: maxArticles}
	for _, seg := range v.segments {
		scores, err := scoring.scoreCandidates(ctx, seg)
		if err != nil {
			return nil, err
		}
		for row, score := range scores {
			if score > found.threshold && !seg.hides(row) {
				found.offerForThread(seg.hit(row, score, boosted))
			}
			if score > articles.threshold && seg.Kinds[row]&segment.Article != 0 && !seg.hides(row) {
				articles.offer(seg.hit(row, score, boosted))
			}
		}
	}
	otherArticles := slices.DeleteFunc(articles.hits, func(hit Hit) bool { return slices.Contains(found.hits, hit) })
	return append(found.hits, otherArticles...), nil
}
