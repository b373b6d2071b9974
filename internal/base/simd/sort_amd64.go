package simd

func sortVector(values *[MaxSort]uint16, n int) (sorted bool) {
	if level != AVX512 {
		return false
	}
	sortAVX512(values, n)
	return true
}

//go:noescape
func sortAVX512(values *[MaxSort]uint16, n int)
