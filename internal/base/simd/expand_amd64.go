package simd

func compressVector(flags, values, src []byte) int {
	if level == AVX512 {
		return compressAVX512(flags, values, src)
	}
	return compressPortable(flags, values, src)
}

// expandVector prefetches step bytes further for each ExpandUnit of dst.
func expandVector(dst, flags, values []byte, step int, keep uint64) {
	switch level {
	case AVX512:
		expandAVX512(dst, flags, values, step, keep)
	case AVX2:
		expandAVX2(dst, flags, values, step, keep)
	default:
		expandPortable(dst, flags, values, keep)
	}
}

//go:noescape
func compressAVX512(flags, values, src []byte) int

//go:noescape
func expandAVX512(dst, flags, values []byte, step int, keep uint64)

//go:noescape
func expandAVX2(dst, flags, values []byte, step int, keep uint64)
