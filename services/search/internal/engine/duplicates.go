package engine

import (
	"cmp"
	"context"
	"slices"
)

// followDuplicates gives each candidate that is closed as a duplicate the answer of its original, if the caller may see that.
// Of the candidates that then share an answer's thread, it keeps the first.
func (s *scope) followDuplicates(ctx context.Context, found []*candidate) ([]*candidate, error) {
	originals := map[*candidate]*candidate{}
	for _, c := range found {
		if c.opening != nil && c.opening.DuplicateOf != nil {
			originals[c] = &candidate{indexID: c.indexID, threadID: *c.opening.DuplicateOf}
		}
	}
	for c, original := range originals {
		if _, err := s.loadThreads(ctx, []*candidate{original}); err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(found, func(other *candidate) bool { return other.threadID == original.threadID }); at >= 0 {
			original.best = found[at].best
		}
		// Its own solution is better than an original that has none.
		c.original = cmp.Or(original.solution, c.solution, original.answer())
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(c *candidate) bool {
		thread := c.answer().ThreadID
		repeated := seen[thread]
		seen[thread] = true
		return repeated
	}), nil
}
