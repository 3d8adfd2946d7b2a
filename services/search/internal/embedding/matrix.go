package embedding

import "slices"

// Products are computed in tiles of this size, whose sums fit in a processor's vector registers.
const (
	tileRows = 6
	tileCols = 32
)

// A matrix is stored row by row. One made by resize has room for a whole tile from any row, so that the kernels have no edge cases.
type matrix struct {
	data               []float32
	rows, cols, stride int
}

func (m *matrix) resize(rows, cols int) {
	m.rows, m.cols, m.stride = rows, cols, roundUp(cols, tileCols)
	m.data = zeroed(m.data, (rows+tileRows-1)*m.stride)
}

func (m matrix) row(i int) []float32 {
	return m.data[i*m.stride:][:m.cols]
}

// A span is a run of rows or columns.
type span struct{ first, length int }

func (m matrix) rowsOf(s span) matrix {
	return matrix{data: m.data[s.first*m.stride:], rows: s.length, cols: m.cols, stride: m.stride}
}

func (m matrix) columnsOf(s span) matrix {
	return matrix{data: m.data[s.first:], rows: m.rows, cols: s.length, stride: m.stride}
}

// A linear is a dense layer. Its weights are packed in panels of tileCols columns, so that a kernel reads them in sequence.
type linear struct {
	panels, bias []float32
}

// apply sets out to in × weights + bias. It works panel by panel, so that each stays in the CPU cache for all rows.
func (l linear) apply(out, in matrix) {
	for col := 0; col < out.cols; col += tileCols {
		panel := l.panels[col*in.cols:][:tileCols*in.cols]
		bias := l.bias[col:][:tileCols]
		for row := 0; row < in.rows; row += tileRows {
			// These slices check the bounds, which assembly does not.
			outTile := out.data[row*out.stride+col:][:(tileRows-1)*out.stride+tileCols]
			inRows := in.data[row*in.stride:][:(tileRows-1)*in.stride+in.cols]
			multiplyTile(outTile, inRows, panel, bias, out.stride, in.stride)
		}
	}
}

// applyTo computes and returns only some columns of out. They must start at a panel boundary.
func (l linear) applyTo(out, in matrix, columns span) matrix {
	part := out.columnsOf(columns)
	linear{l.panels[columns.first*in.cols:], l.bias[columns.first:]}.apply(part, in)
	return part
}

// pack arranges m, which has whole tiles of columns, in panels.
func pack(panels []float32, m matrix) {
	for i := range m.rows {
		for col := 0; col < m.cols; col += tileCols {
			copy(panels[col*m.rows+i*tileCols:], m.row(i)[col:col+tileCols])
		}
	}
}

// packTransposed arranges the transpose of m in panels.
func packTransposed(panels []float32, m matrix) {
	for i := range m.rows {
		column := panels[i/tileCols*tileCols*m.cols+i%tileCols:]
		for j, x := range m.row(i) {
			column[j*tileCols] = x
		}
	}
}

// add adds the start of y to x.
func add(x, y []float32) {
	for i, value := range y[:len(x)] {
		x[i] += value
	}
}

// zeroed returns n zeros, in buffer's memory if they fit.
func zeroed(buffer []float32, n int) []float32 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}

func roundUp(n, multiple int) int {
	return (n + multiple - 1) / multiple * multiple
}
