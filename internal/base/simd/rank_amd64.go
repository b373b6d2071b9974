package simd

// rankVector reads every value, but no load waits for another.
func rankVector(values []uint16, limit uint16) (below int, ok bool) {
	if level != AVX512 {
		return 0, false
	}
	return rankAVX512(values, limit), true
}

//go:noescape
func rankAVX512(values []uint16, limit uint16) int
