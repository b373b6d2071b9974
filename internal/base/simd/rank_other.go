//go:build !amd64

package simd

func rankVector([]uint16, uint16) (below int, ok bool) { return 0, false }
