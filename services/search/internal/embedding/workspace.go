package embedding

import (
	"sync"
	"sync/atomic"
)

// A workspace holds the activations of one call. Each matrix has a row for each token of each text.
type workspace struct {
	texts                      []span
	hidden, update             matrix
	query, key, value, context matrix
	intermediate               matrix
	cores                      int
}

func (w *workspace) resize(a architecture, texts []span, tokens int) {
	w.texts = texts
	for _, m := range []*matrix{&w.hidden, &w.update, &w.query, &w.key, &w.value, &w.context} {
		m.resize(tokens, a.Hidden)
	}
	w.intermediate.resize(tokens, a.Intermediate)
}

// parallel spreads tasks over the cores. The caller works too, so it never waits for a goroutine that has not started.
func (w *workspace) parallel(tasks int, do func(task int)) {
	var taken atomic.Int32
	var unfinished sync.WaitGroup
	unfinished.Add(tasks)
	work := func() {
		for task := int(taken.Add(1)); task <= tasks; task = int(taken.Add(1)) {
			do(task - 1)
			unfinished.Done()
		}
	}
	for range w.cores - 1 {
		go work()
	}
	work()
	unfinished.Wait()
}

// parallelColumns runs one task for each panel of a matrix's columns.
func (w *workspace) parallelColumns(m matrix, do func(columns span)) {
	w.parallel(m.cols/tileCols, func(panel int) { do(span{first: panel * tileCols, length: tileCols}) })
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// scratch is one goroutine's working memory for attention.
type scratch struct {
	scores matrix
	panels []float32 // One head's keys or values, packed.
	zeros  []float32 // The bias of a product that has none.
}

func (s *scratch) resize(tokens, headSize int) {
	s.scores.resize(tokens, tokens)
	s.panels = zeroed(s.panels, s.scores.stride*headSize)
	s.zeros = zeroed(s.zeros, max(s.scores.stride, headSize))
}
