//go:build !amd64

package simd

func advanceVector(f *Funnel, steps [][]byte, spared uint64) { advancePortable(f, steps, spared) }
