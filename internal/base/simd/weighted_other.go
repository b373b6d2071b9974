//go:build !amd64

package simd

func weightedSumVector([]byte, []Term) (done int, seen uint64) { return 0, 0 }
