package simd

func countCommonStrips(a, b []byte) int {
	if level == AVX512 {
		return countCommonAVX512(a, b)
	}
	return countCommonAVX2(a, b)
}

//go:noescape
func countCommonAVX512(a, b []byte) int

//go:noescape
func countCommonAVX2(a, b []byte) int
