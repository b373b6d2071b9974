package cuckoo

import (
	"iter"
	"slices"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// batchSize items are hashed together, and have their buckets on the way at once.
const batchSize = 64

// Hashes yields the hash of each item, some time after calling [Filter.Prefetch] with it.
// The loop may change f.
func (f *Filter) Hashes(items [][]byte) iter.Seq[Hash] {
	return func(yield func(Hash) bool) {
		for some := range slices.Chunk(items, batchSize) {
			var room [batchSize]uint64
			sums := room[:len(some)]
			simd.Murmur64(sums, some)
			for _, sum := range sums {
				f.Prefetch(HashOfWord(sum))
			}
			for _, sum := range sums {
				if !yield(HashOfWord(sum)) {
					return
				}
			}
		}
	}
}

// ContainsEach appends to dst what [Filter.Contains] says of each item.
// It is faster than asking for one at a time.
func (f *Filter) ContainsEach(dst []bool, items [][]byte) []bool {
	f.mustBeUsable()
	for h := range f.Hashes(items) {
		dst = append(dst, f.ContainsHash(h))
	}
	return dst
}
