package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCosineIsCloseToThatOfFloats(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, dims := range []int{1, 3, 31, 32, 33, 100, 384, 4096, MaxDims} {
		a, b, ones := make([]float32, dims), make([]float32, dims), make([]float32, dims)
		var product float64
		for i := range a {
			a[i], ones[i] = float32(rng.NormFloat64()), -1e30
			b[i] = a[i]*7 + float32(rng.NormFloat64()*5)
			product += float64(a[i]) * float64(b[i])
		}
		q := NewQuery(a)
		v, ok := Decode(Quantise(b).Encode(), dims)
		if got, want := q.Cosine(&v), product/norm(a)/norm(b); !ok || math.Abs(float64(got)-want) > 0.005 {
			t.Errorf("%d dimensions: got %v, want %v", dims, got, want)
		}
		if got, want := dot(q.codes, v.codes), plainDot(q.codes, v.codes); got != want {
			t.Errorf("%d dimensions: this processor's product is %d, others' is %d", dims, got, want)
		}
		if v = Quantise(ones); math.Abs(float64(NewQuery(ones).Cosine(&v))-1) > 0.005 {
			t.Errorf("%d dimensions: the largest product overflows", dims)
		}
	}
}

func TestValuesWithNoDirectionAreNotUsable(t *testing.T) {
	for _, values := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {float32(math.Inf(-1))}} {
		if Usable(values) {
			t.Errorf("%v is usable", values)
		}
	}
}

func TestTopEqualsSortingEverything(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{0, 5, stride, 3000} {
		scores := make([]float32, n)
		var want []Scored
		for i := range scores {
			if scores[i] = float32(rng.IntN(200) - 50); scores[i] > 0 {
				want = append(want, Scored{i, scores[i]})
			}
		}
		slices.SortStableFunc(want, func(a, b Scored) int { return int(b.Score - a.Score) })
		got, err := Top(t.Context(), n, 20, func(i int) float32 { return scores[i] })
		if want = want[:min(20, len(want))]; err != nil || !slices.Equal(got, want) {
			t.Errorf("of %d: got %v, %v, want %v", n, got, err, want)
		}
	}
}
