package vectors

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/section"
)

// sketches is an in-memory approximation of all the stored vectors, at about 100 bytes per passage.
// Nothing is ever removed from it, so its results must be checked against the database.
type sketches struct {
	model      string
	dimensions int

	mu         sync.RWMutex
	bySection  map[string][]passageSketch
	documents  int64
	lastSerial int64
}

// passageSketch has the sketches of one passage of a document.
type passageSketch struct {
	number      int64
	title, text sketch
}

func newSketches(model string, dimensions int) *sketches {
	return &sketches{model: model, dimensions: dimensions, bySection: map[string][]passageSketch{}}
}

func (s *sketches) totals() (documents, lastSerial int64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.documents, s.lastSerial
}

// stale reports whether a tenth of the documents have been deleted, or the database has been restored.
func (s *sketches) stale(ctx context.Context, queries *db.Queries) (bool, error) {
	documents, lastSerial := s.totals()
	stored, err := queries.GetEmbeddingTotals(ctx)
	if err != nil {
		return false, err
	}
	return documents > stored.Documents+stored.Documents/10 || lastSerial > stored.LastSerial, nil
}

// catchUp reads the next batch of new embeddings.
func (s *sketches) catchUp(ctx context.Context, queries *db.Queries) (found bool, err error) {
	_, after := s.totals()
	rows, err := queries.ListEmbeddingsAfter(ctx, after, s.model)
	if len(rows) == 0 {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range rows {
		if row.Serial <= s.lastSerial {
			continue
		}
		s.lastSerial = row.Serial
		s.documents++
		for pair := range slices.Chunk(row.Vectors, 2*s.dimensions) {
			s.bySection[row.SectionID] = append(s.bySection[row.SectionID], passageSketch{
				number: row.Number,
				title:  sketchOf(pair[:s.dimensions]),
				text:   sketchOf(pair[s.dimensions:]),
			})
		}
	}
	return true, nil
}

// shortlist returns the numbers of the k documents in these sections that are nearest by Hamming distance.
func (s *sketches) shortlist(question Vector, sections section.Set, k int) []int64 {
	type found struct {
		number   int64
		distance int
	}
	byDistance := func(x, y found) int {
		return cmp.Or(cmp.Compare(x.distance, y.distance), cmp.Compare(x.number, y.number))
	}
	asked := sketchOf(question.appendPacked(nil))
	nearest := make([]found, 0, 2*k)
	farthest := 2 * 64 * len(asked)

	s.mu.RLock()
	defer s.mu.RUnlock()
	for id := range sections {
		passages := s.bySection[id]
		for i := range passages {
			distance := asked.distance(&passages[i].title) + asked.distance(&passages[i].text)
			if distance > farthest {
				continue
			}
			// A document's passages are adjacent, and share one entry.
			if last := len(nearest) - 1; last >= 0 && nearest[last].number == passages[i].number {
				nearest[last].distance = min(nearest[last].distance, distance)
				continue
			}
			nearest = append(nearest, found{passages[i].number, distance})
			if len(nearest) == cap(nearest) {
				slices.SortFunc(nearest, byDistance)
				nearest = nearest[:k]
				farthest = nearest[k-1].distance
			}
		}
	}
	slices.SortFunc(nearest, byDistance)
	numbers := make([]int64, min(k, len(nearest)))
	for i := range numbers {
		numbers[i] = nearest[i].number
	}
	return numbers
}
