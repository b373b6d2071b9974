package simd

// murmurVector hashes the items eight at a time, and returns how many it did. It stops at
// eight that include a long one, which would keep the other lanes waiting. It needs a
// 64-bit multiplication, and without one, as in AVX2 and NEON, scalar code takes fewer steps.
func murmurVector(seeds []uint64, items [][]byte) (done int) {
	if level != AVX512 || len(items) < 8 {
		return 0
	}
	return murmurAVX512(seeds, items)
}

//go:noescape
func murmurAVX512(seeds []uint64, items [][]byte) (done int)
