package bloom

import (
	"math"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/paged"
)

const (
	// RedisBloom sizes links with these roundings of ln 2 and its square.
	ln2        = 0.693147180559945
	ln2Squared = 0.480453013918201

	// Each link halves the error rate and so takes one more hash, and a float64
	// can be halved only so often.
	maxLinks  = 1075
	maxHashes = 1075

	// maxCapacity keeps sums over all links from overflowing.
	maxCapacity = 1 << 48
)

// A shape is all of a link but its bits.
type shape struct {
	bits        uint64
	hashes      int
	items       int
	capacity    int
	errorRate   float64
	bitsPerItem float64
}

// shapeFor sizes an empty link, and reports whether such a link can exist.
func shapeFor(capacity int, errorRate float64) (shape, bool) {
	if capacity < 1 || capacity > maxCapacity || !isRate(errorRate) {
		return shape{}, false
	}
	bitsPerItem := -roundedLog(errorRate) / ln2Squared
	bits := max(uint64(float64(capacity)*bitsPerItem), 1)
	s := shape{
		bits:        (bits + 63) &^ 63,
		hashes:      int(hashesFor(bitsPerItem)),
		capacity:    capacity,
		errorRate:   errorRate,
		bitsPerItem: bitsPerItem,
	}
	return s, s.valid()
}

func hashesFor(bitsPerItem float64) float64 { return math.Ceil(ln2 * bitsPerItem) }

// valid reports whether a link of this shape is safe to use.
func (s shape) valid() bool {
	return s.bits > 0 && s.bits%8 == 0 &&
		s.hashes > 0 && s.hashes <= maxHashes && float64(s.hashes) == hashesFor(s.bitsPerItem) &&
		s.capacity > 0 && s.capacity <= maxCapacity &&
		s.items >= 0 && s.items <= maxCapacity &&
		isRate(s.errorRate)
}

func (s shape) bytes() int { return int(s.bits / 8) }

func (s shape) footprint() int { return int(unsafe.Sizeof(link{})) + paged.Footprint(s.bytes()) }
