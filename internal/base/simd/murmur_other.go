//go:build !amd64

package simd

func murmurVector([]uint64, [][]byte) (done int) { return 0 }
