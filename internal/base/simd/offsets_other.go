//go:build !amd64

package simd

func offsetsVector([]uint16, []byte, int) (read, written int) { return 0, 0 }
