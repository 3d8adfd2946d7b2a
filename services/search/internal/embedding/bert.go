package embedding

import (
	"context"
	"math"
	"sync"
)

// A bert runs a BERT encoder in this process.
type bert struct {
	spec
	words      tensor // Stays on disk: it is half the size of a small model, and a text needs few of its rows.
	positions  []float32
	tokenTypes []float32
	inputNorm  layerNorm
	layers     []layer
	workspaces sync.Pool
}

type layer struct {
	query, key, value, attentionOutput linear
	intermediate, output               linear
	attentionNorm, outputNorm          layerNorm
}

// Embed runs the texts as one batch, because reading the weights is most of the work for a short text.
func (m *bert) Embed(ctx context.Context, texts []string, cores int) ([][]float32, error) {
	var ids []int32
	spans := make([]span, len(texts))
	for i, text := range texts {
		encoded := m.tokenizer.encode(text)
		spans[i] = span{first: len(ids), length: len(encoded)}
		ids = append(ids, encoded...)
	}
	w, reused := m.workspaces.Get().(*workspace)
	if !reused {
		w = new(workspace)
	}
	defer m.workspaces.Put(w)
	w.resize(m.architecture, spans, len(ids))
	w.cores = cores

	if err := m.readInput(w, ids); err != nil {
		return nil, err
	}
	for _, l := range m.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l.attend(w, m.Heads)
		l.feedForward(w)
	}
	vectors := make([][]float32, len(texts))
	for i, text := range spans {
		vectors[i] = m.pool(w.hidden.rowsOf(text))
		if err := normalize(vectors[i]); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

func (m *bert) readInput(w *workspace, ids []int32) error {
	for _, text := range w.texts {
		for position := range text.length {
			i := text.first + position
			if err := m.words.readAt(w.hidden.row(i), int(ids[i])*m.Hidden); err != nil {
				return err
			}
			add(w.hidden.row(i), m.tokenTypes)
			copy(w.update.row(i), m.positions[position*m.Hidden:])
		}
	}
	m.inputNorm.addAndNormalize(w.hidden, w.update)
	return nil
}

// pool combines a text's token vectors. It sums them, which equals the mean once normalized.
func (m *bert) pool(tokens matrix) []float32 {
	vector := make([]float32, m.Hidden)
	for i := range tokens.rows {
		if i == 0 || !m.clsPooling {
			add(vector, tokens.row(i))
		}
	}
	return vector
}

func (l layer) attend(w *workspace, heads int) {
	size := w.hidden.cols / heads
	w.parallel(heads, func(head int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		columns := span{first: head * size, length: size}
		query := l.query.applyTo(w.query, w.hidden, columns)
		key := l.key.applyTo(w.key, w.hidden, columns)
		value := l.value.applyTo(w.value, w.hidden, columns)
		// A product writes whole tiles, so it spills into the next text's rows. That text then overwrites them.
		for _, text := range w.texts {
			s.attend(w.context.columnsOf(columns).rowsOf(text), query.rowsOf(text), key.rowsOf(text), value.rowsOf(text))
		}
	})
	w.addProduct(l.attentionOutput, w.context, l.attentionNorm)
}

// attend sets out to one head's attention over one text.
func (s *scratch) attend(out, query, key, value matrix) {
	s.resize(query.rows, query.cols)
	packTransposed(s.panels, key)
	linear{s.panels, s.zeros}.apply(s.scores, query)
	scale := float32(1 / math.Sqrt(float64(query.cols)))
	for i := range s.scores.rows {
		softmax(s.scores.row(i), scale)
	}
	pack(s.panels, value)
	linear{s.panels, s.zeros}.apply(out, s.scores)
}

func (l layer) feedForward(w *workspace) {
	w.parallelColumns(w.intermediate, func(columns span) {
		product := l.intermediate.applyTo(w.intermediate, w.hidden, columns)
		for i := range product.rows {
			gelu(product.row(i))
		}
	})
	w.addProduct(l.output, w.intermediate, l.outputNorm)
}

// addProduct adds a dense layer's output to the hidden state, and normalizes that.
func (w *workspace) addProduct(l linear, in matrix, norm layerNorm) {
	w.parallelColumns(w.update, func(columns span) { l.applyTo(w.update, in, columns) })
	norm.addAndNormalize(w.hidden, w.update)
}
