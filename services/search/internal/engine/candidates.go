package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/passage"
	"github.com/hamlet/hamlet/services/search/internal/rank"
	"github.com/hamlet/hamlet/services/search/internal/vectors"
)

const (
	// The verdict always considers this many threads, so that it does not depend on the request's limit.
	maxAnswers = 10
	// fusionDepth is how many of the top lexical hits are also scored by their vectors.
	fusionDepth = 20
)

// candidate is a thread or an article that may be an answer.
type candidate struct {
	indexID  int32
	threadID string
	// lexical is the score of best, the best-matching post. Both are zero for a thread found only by its vectors.
	lexical float64
	best    *db.Document
	// similarities has one entry for each passage. It is nil without a model.
	similarities []vectors.Similarity

	opening, solution *db.Document
	// original is the answer of the thread that this one is a duplicate of.
	original *db.Document
	// passage is the best-matching passage of the opening post or article, and similarity is its similarity.
	passage    passage.Passage
	similarity vectors.Similarity
	score      float64
}

// answer is the document to show for the candidate.
func (c *candidate) answer() *db.Document { return cmp.Or(c.original, c.solution, c.best, c.opening) }

// title is the candidate's own, by which a duplicate is judged.
func (c *candidate) title() string { return cmp.Or(c.opening, c.answer()).Title }

// candidates returns the top threads and articles, best first. hybrid reports whether the vector was used to choose them.
func (s *scope) candidates(
	ctx context.Context, q question, index *vectors.Index, vector vectors.Vector,
) (found []*candidate, hybrid bool, err error) {
	k := maxAnswers
	if vector != nil {
		k = fusionDepth
	}
	hits, err := s.TopThreads(ctx, q.bag, k)
	if err != nil {
		return nil, false, err
	}
	posts, err := s.documents(ctx, hits)
	if err != nil {
		return nil, false, err
	}
	for i, post := range posts {
		found = append(found, &candidate{
			indexID:  post.IndexID,
			threadID: post.ThreadID,
			lexical:  float64(hits[i].Score),
			best:     &posts[i],
		})
	}
	if vector != nil {
		if found, hybrid, err = s.addNeighbours(ctx, found, index, vector); err != nil {
			return nil, false, err
		}
	}
	f := fusion{hybrid: hybrid}
	if len(hits) > 0 {
		f.bestLexical = float64(hits[0].Score)
	}
	if len(hits) >= k {
		f.unrankedLexical = unrankedShare * float64(hits[k-1].Score)
	}
	scorer := rank.NewScorer(s.Corpus, q.bag)
	for _, c := range found {
		s.scoreCandidate(c, f, scorer)
	}
	found = bestFirst(found)
	found, err = s.loadThreads(ctx, found[:min(len(found), maxAnswers)])
	if err != nil {
		return nil, false, err
	}
	// A candidate whose text was only just loaded can now be scored by passage.
	for _, c := range found {
		if c.passage.Title == "" {
			s.scoreCandidate(c, f, scorer)
		}
	}
	found, err = s.followDuplicates(ctx, bestFirst(found))
	return found, hybrid, err
}

func bestFirst(candidates []*candidate) []*candidate {
	slices.SortStableFunc(candidates, func(x, y *candidate) int { return cmp.Compare(y.score, x.score) })
	return candidates
}

// addNeighbours sets the candidates' similarities, and adds the question's nearest neighbours. It does neither, and
// returns false, if the top lexical hit is not embedded yet, since older threads would then crowd it out.
func (s *scope) addNeighbours(
	ctx context.Context, found []*candidate, index *vectors.Index, vector vectors.Vector,
) ([]*candidate, bool, error) {
	threadIDs := make([]string, len(found))
	for i, c := range found {
		threadIDs[i] = c.threadID
	}
	neighbours, err := index.Neighbours(ctx, s.queries, vector, s.sections, threadIDs)
	if err != nil {
		return nil, false, err
	}
	neighbours = slices.DeleteFunc(neighbours, func(n vectors.Neighbour) bool { return slices.Contains(s.withdrawn, n.Number) })
	if len(found) > 0 && !slices.ContainsFunc(neighbours, func(n vectors.Neighbour) bool { return n.ThreadID == threadIDs[0] }) {
		return found, false, nil
	}
	for _, n := range neighbours {
		if at := slices.Index(threadIDs, n.ThreadID); at >= 0 {
			found[at].similarities = n.Passages
		} else {
			found = append(found, &candidate{indexID: n.IndexID, threadID: n.ThreadID, similarities: n.Passages})
		}
	}
	// A candidate that is not embedded yet gets the top hit's similarity, scaled by its relative lexical score.
	for _, c := range found {
		if c.similarities == nil {
			similarity := found[0].similarities[0]
			share := c.lexical / found[0].lexical
			c.similarities = []vectors.Similarity{{Title: share * similarity.Title, Text: share * similarity.Text}}
		}
	}
	return found, true, nil
}

// loadThreads loads the candidates' opening posts and solutions, and drops candidates that have nothing to show.
func (s *scope) loadThreads(ctx context.Context, found []*candidate) ([]*candidate, error) {
	var indexIDs []int32
	var threadIDs []string
	for _, c := range found {
		if c.best != nil && c.best.ID == c.threadID {
			c.opening = c.best
		}
		if c.opening == nil || c.opening.Solved {
			indexIDs = append(indexIDs, c.indexID)
			threadIDs = append(threadIDs, c.threadID)
		}
	}
	if len(threadIDs) == 0 {
		return found, nil
	}
	posts, err := s.queries.GetThreads(ctx, slices.Compact(indexIDs), threadIDs)
	if err != nil {
		return nil, err
	}
	for i, post := range posts {
		at := slices.IndexFunc(found, func(c *candidate) bool { return c.indexID == post.IndexID && c.threadID == post.ThreadID })
		// While a move is only partly indexed, a long thread has posts in two sections.
		if at < 0 || !s.sections.Has(post.SectionID) || slices.Contains(s.withdrawn, post.Number) {
			continue
		}
		s.loaded = append(s.loaded, post)
		if post.IsSolution {
			found[at].solution = &posts[i]
		} else {
			found[at].opening = &posts[i]
		}
	}
	return slices.DeleteFunc(found, func(c *candidate) bool { return c.answer() == nil }), nil
}
