package embedding

import (
	"math"
	"sync"
)

// A table approximates a function by linear interpolation, to about 1e-6. Calling math.Erf and math.Exp for each activation would
// cost as much as all the matrix products.
type table [tableSize]struct{ value, slope float32 }

const (
	tableSize    = 4096
	stepsPerUnit = 256
	tableSpan    = tableSize / stepsPerUnit
)

var (
	// normalCDF is shifted by half the span.
	normalCDF = sync.OnceValue(func() *table {
		return newTable(func(x float64) float64 { return math.Erfc((tableSpan/2-x)/math.Sqrt2) / 2 })
	})
	negativeExp = sync.OnceValue(func() *table {
		return newTable(func(x float64) float64 { return math.Exp(-x) })
	})
)

func newTable(f func(float64) float64) *table {
	t := new(table)
	for i := range t {
		value, next := f(float64(i)/stepsPerUnit), f(float64(i+1)/stepsPerUnit)
		t[i].value, t[i].slope = float32(value), float32(next-value)
	}
	return t
}

// at returns the function's value at x, or at the nearer end of [0, tableSpan).
func (t *table) at(x float32) float32 {
	x *= stepsPerUnit
	if x < 0 {
		x = 0
	}
	if x > tableSize-1 {
		x = tableSize - 1
	}
	i := int32(x)
	entry := &t[i&(tableSize-1)] // The mask keeps a NaN in range.
	return entry.value + entry.slope*(x-float32(i))
}

func gelu(row []float32) {
	cdf := normalCDF()
	for i, x := range row {
		row[i] = x * cdf.at(x+tableSpan/2)
	}
}

// softmax replaces row with the softmax of row × scale.
func softmax(row []float32, scale float32) {
	largest := row[0]
	for _, x := range row {
		if x > largest {
			largest = x
		}
	}
	exp := negativeExp()
	var sum float32
	for i, x := range row {
		weight := exp.at((largest - x) * scale)
		row[i] = weight
		sum += weight
	}
	inverse := 1 / sum
	for i := range row {
		row[i] *= inverse
	}
}

type layerNorm struct {
	scale, bias []float32
	epsilon     float32
}

// addAndNormalize adds update to m, and applies layer normalization to each row.
func (n layerNorm) addAndNormalize(m, update matrix) {
	for r := range m.rows {
		row := m.row(r)
		var sum, squares float64
		for i, x := range update.row(r) {
			x += row[i]
			row[i] = x
			sum += float64(x)
			squares += float64(x) * float64(x)
		}
		mean := sum / float64(len(row))
		variance := max(squares/float64(len(row))-mean*mean, 0)
		shift, inverse := float32(mean), float32(1/math.Sqrt(variance+float64(n.epsilon)))
		for i, x := range row {
			row[i] = (x-shift)*inverse*n.scale[i] + n.bias[i]
		}
	}
}
