package value

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// Hash is for digests. The sum of the hashes of a collection's entries does not depend on their order.
func Hash(text []byte, numbers ...int64) uint64 {
	sum := xxh3.Hash(text)
	for _, n := range numbers {
		var number [8]byte
		binary.LittleEndian.PutUint64(number[:], uint64(n))
		sum = xxh3.HashSeed(number[:], sum)
	}
	return sum
}
