//go:build !amd64

package vector

func dot(a []int16, b []int8) int32 { return plainDot(a, b) }
