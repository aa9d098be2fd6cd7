// Package vector compares embeddings by their cosine, at a byte a dimension. A
// search is exact, in that it looks at every vector, and gives the same answer
// on every processor: the arithmetic is on integers.
package vector

import (
	"encoding/binary"
	"math"
)

// MaxDims is the most dimensions that a vector can have.
const MaxDims = 1 << 14

// Vector is a unit vector, quantised. It never changes.
type Vector struct {
	codes []int8
	scale float32
}

// Usable reports whether values have a direction: they are finite, not all
// zero, and not too many.
func Usable(values []float32) bool {
	n := norm(values)
	return n > 0 && !math.IsInf(n, 0) && len(values) <= MaxDims
}

func norm(values []float32) float64 {
	var sum float64
	for _, v := range values {
		sum += float64(v) * float64(v)
	}
	return math.Sqrt(sum)
}

// Quantise returns the direction of values, which must be usable.
func Quantise(values []float32) Vector {
	var largest, sum float64
	for _, v := range values {
		largest = max(largest, math.Abs(float64(v)))
	}
	codes := make([]int8, len(values))
	for i, v := range values {
		code := math.Round(float64(v) / largest * 127)
		codes[i] = int8(code)
		sum += code * code
	}
	return Vector{codes, float32(1 / math.Sqrt(sum))}
}

// AddTo adds the vector to sum, which has as many dimensions.
func (v Vector) AddTo(sum []float32) {
	for i, code := range v.codes {
		sum[i] += float32(code) * v.scale
	}
}

// Encode returns the vector as it is stored.
func (v Vector) Encode() []byte {
	data := make([]byte, len(v.codes), len(v.codes)+4)
	for i, code := range v.codes {
		data[i] = byte(code)
	}
	return binary.LittleEndian.AppendUint32(data, math.Float32bits(v.scale))
}

// Decode is the inverse of Encode, if data holds that many dimensions.
func Decode(data []byte, dims int) (Vector, bool) {
	if len(data) != dims+4 {
		return Vector{}, false
	}
	codes := make([]int8, dims)
	for i := range codes {
		codes[i] = int8(data[i])
	}
	return Vector{codes, math.Float32frombits(binary.LittleEndian.Uint32(data[dims:]))}, true
}

// Query is a unit vector to compare others with. There is only one in a search,
// so it can afford two bytes a dimension, which halves the rounding error's
// variance.
type Query struct {
	codes []int16
	scale float32
}

// NewQuery returns the direction of values, which must be usable.
func NewQuery(values []float32) *Query {
	// A dot product is at most the product of the lengths, and must fit an int32.
	length := min(math.MaxInt16, 1<<30/(127*math.Sqrt(float64(len(values)))))
	factor := length / norm(values)
	q := &Query{make([]int16, len(values)), float32(1 / length)}
	for i, v := range values {
		q.codes[i] = int16(math.Round(float64(v) * factor))
	}
	return q
}

// Dims returns the number of dimensions.
func (q *Query) Dims() int { return len(q.codes) }

// Cosine compares the query with a vector of as many dimensions.
func (q *Query) Cosine(v *Vector) float32 {
	return float32(dot(q.codes, v.codes[:len(q.codes)])) * q.scale * v.scale
}

// plainDot is dot for any processor.
func plainDot(a []int16, b []int8) int32 {
	var s0, s1, s2, s3 int32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += int32(a[0]) * int32(b[0])
		s1 += int32(a[1]) * int32(b[1])
		s2 += int32(a[2]) * int32(b[2])
		s3 += int32(a[3]) * int32(b[3])
	}
	for i := range a {
		s0 += int32(a[i]) * int32(b[i])
	}
	return s0 + s1 + s2 + s3
}
