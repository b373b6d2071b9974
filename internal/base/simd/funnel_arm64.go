package simd

//go:noescape
func advanceVector(f *Funnel, steps, tomorrow [][]byte, spared uint64)
