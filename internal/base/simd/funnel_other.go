//go:build !amd64 && !arm64

package simd

func advanceVector(f *Funnel, steps, _ [][]byte, spared uint64) { advancePortable(f, steps, spared) }
