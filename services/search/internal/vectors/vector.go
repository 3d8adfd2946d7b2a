// Package vectors embeds opening posts and articles, and finds those that are nearest to a question.
package vectors

import (
	"math"
	"math/bits"
	"slices"
)

// Vector is a text's embedding, of unit length.
type Vector []float32

// Cosine is 1 for texts that mean the same, and about 0 for unrelated ones.
func (v Vector) Cosine(other Vector) float64 {
	var sum float32
	for i, x := range v {
		sum += x * other[i]
	}
	return float64(sum)
}

// appendPacked quantises each dimension to an int8. Only the direction matters, so the largest is scaled to fill the range.
func (v Vector) appendPacked(packed []byte) []byte {
	scale := math.MaxInt8 / float64(max(slices.Max(v), -slices.Min(v), math.SmallestNonzeroFloat32))
	for _, x := range v {
		packed = append(packed, byte(int8(math.Round(float64(x)*scale))))
	}
	return packed
}

// Pack returns the vector at one byte to a dimension, or nil for no vector.
func (v Vector) Pack() []byte {
	if v == nil {
		return nil
	}
	return v.appendPacked(nil)
}

// Unpack is the inverse of [Vector.Pack].
func Unpack(packed []byte) Vector {
	v := make(Vector, len(packed))
	for i, b := range packed {
		v[i] = float32(int8(b))
	}
	length := float32(math.Sqrt(max(1, v.Cosine(v))))
	for i := range v {
		v[i] /= length
	}
	return v
}

func (v Vector) cosineWithPacked(packed []byte) float64 {
	var sum float32
	var squares int32
	for i, b := range packed[:len(v)] {
		sum += v[i] * float32(int8(b))
		squares += int32(int8(b)) * int32(int8(b))
	}
	return float64(sum) / math.Sqrt(float64(max(1, squares)))
}

// sketch has the sign bits of a vector's first 384 dimensions. A small Hamming distance suggests a high cosine.
type sketch [6]uint64

func sketchOf(packed []byte) (s sketch) {
	for i, b := range packed[:min(len(packed), 64*len(s))] {
		s[i/64] |= uint64(b>>7) << (i % 64)
	}
	return s
}

func (s *sketch) distance(other *sketch) int {
	return bits.OnesCount64(s[0]^other[0]) + bits.OnesCount64(s[1]^other[1]) + bits.OnesCount64(s[2]^other[2]) +
		bits.OnesCount64(s[3]^other[3]) + bits.OnesCount64(s[4]^other[4]) + bits.OnesCount64(s[5]^other[5])
}
