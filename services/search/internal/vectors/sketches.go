package vectors

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hamlet/hamlet/services/search/internal/db"
	"github.com/hamlet/hamlet/services/search/internal/section"
)

// sketches is a replica's summary of all the stored vectors, at about 100 bytes to a passage. It only grows,
// so what it finds must be looked up in the database, which knows what has gone.
type sketches struct {
	model      string
	dimensions int

	mu         sync.RWMutex
	bySection  map[string][]sketched
	documents  int64
	lastSerial int64
}

// sketched is a passage.
type sketched struct {
	number      int64
	title, text sketch
}

func newSketches(model string, dimensions int) *sketches {
	return &sketches{model: model, dimensions: dimensions, bySection: map[string][]sketched{}}
}

func (s *sketches) totals() (documents, lastSerial int64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.documents, s.lastSerial
}

// stale is true when a tenth of the documents have gone, or after a restore.
func (s *sketches) stale(ctx context.Context, queries *db.Queries) (bool, error) {
	documents, lastSerial := s.totals()
	stored, err := queries.GetEmbeddingTotals(ctx)
	if err != nil {
		return false, err
	}
	return documents > stored.Documents+stored.Documents/10 || lastSerial > stored.LastSerial, nil
}

// catchUp reads one batch of what has been embedded since it last did.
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
		s.lastSerial, s.documents = row.Serial, s.documents+1
		for pair := range slices.Chunk(row.Vectors, 2*s.dimensions) {
			s.bySection[row.SectionID] = append(s.bySection[row.SectionID], sketched{row.Number, sketchOf(pair[:s.dimensions]), sketchOf(pair[s.dimensions:])})
		}
	}
	return true, nil
}

// shortlist returns the numbers of the documents in these sections whose passages seem nearest.
func (s *sketches) shortlist(question Vector, sections section.Set, most int) []int64 {
	type found struct {
		number   int64
		distance int
	}
	byDistance := func(x, y found) int {
		return cmp.Or(cmp.Compare(x.distance, y.distance), cmp.Compare(x.number, y.number))
	}
	asked := sketchOf(question.appendPacked(nil))
	nearest, farthest := make([]found, 0, 2*most), 2*64*len(asked)

	s.mu.RLock()
	defer s.mu.RUnlock()
	for id := range sections {
		passages := s.bySection[id]
		for i := range passages {
			distance := asked.distance(&passages[i].title) + asked.distance(&passages[i].text)
			if distance > farthest {
				continue
			}
			// A document's passages are together, and take one place.
			if last := len(nearest) - 1; last >= 0 && nearest[last].number == passages[i].number {
				nearest[last].distance = min(nearest[last].distance, distance)
				continue
			}
			if nearest = append(nearest, found{passages[i].number, distance}); len(nearest) == cap(nearest) {
				slices.SortFunc(nearest, byDistance)
				nearest, farthest = nearest[:most], nearest[most-1].distance
			}
		}
	}
	slices.SortFunc(nearest, byDistance)
	numbers := make([]int64, min(most, len(nearest)))
	for i := range numbers {
		numbers[i] = nearest[i].number
	}
	return numbers
}
