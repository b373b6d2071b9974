package simd

import "github.com/bitloom/bitloom/internal/base/murmur2"

// Murmur64 replaces each seed by the MurmurHash64A, with that seed, of the item at the same index.
func Murmur64(seeds []uint64, items [][]byte) {
	const lanes = 8
	for seeds = seeds[:len(items)]; len(items) > 0; {
		done := murmurVector(seeds, items)
		next := min(done+lanes, len(items))
		for i := done; i < next; i++ {
			seeds[i] = murmur2.Sum64(items[i], seeds[i])
		}
		seeds, items = seeds[next:], items[next:]
	}
}
