package simd

func advanceVector(f *Funnel, steps, tomorrow [][]byte, spared uint64) {
	if level == AVX512 {
		advanceAVX512(f, steps, tomorrow, spared)
	} else {
		advanceAVX2(f, steps, tomorrow, spared)
	}
}

//go:noescape
func advanceAVX512(f *Funnel, steps, tomorrow [][]byte, spared uint64)

//go:noescape
func advanceAVX2(f *Funnel, steps, tomorrow [][]byte, spared uint64)
