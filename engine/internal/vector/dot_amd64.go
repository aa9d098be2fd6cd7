package vector

import "golang.org/x/sys/cpu"

func dot(a []int16, b []int8) int32 {
	n := len(a) &^ 31
	if n == 0 || !cpu.X86.HasAVX2 {
		return plainDot(a, b)
	}
	sum := dotAVX2(&a[0], &b[0], n)
	if n < len(a) {
		sum += plainDot(a[n:], b[n:])
	}
	return sum
}

// dotAVX2 takes n, a positive multiple of 32, values from each of a and b.
//
//go:noescape
func dotAVX2(a *int16, b *int8, n int) int32
