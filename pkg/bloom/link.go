package bloom

import (
	"math"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A link is a plain Bloom filter. Probe i of an item is the bit numbered
// start + i·step, modulo 2⁶⁴ and then modulo the number of bits.
type link struct {
	array      paged.Array
	reciprocal uint64 // ⌊(2⁶⁴−1) / bits⌋
	shape
}

func newLink(s shape) link {
	return link{array: paged.New(s.bytes()), reciprocal: math.MaxUint64 / s.bits, shape: s}
}

// locate returns the byte and the mask of bit x mod l.bits. Multiplying by the
// reciprocal is quicker than dividing, and gives a quotient at most one short.
func (l *link) locate(x uint64) (index int, mask byte) {
	quotient, _ := bits.Mul64(x, l.reciprocal)
	bit := x - quotient*l.bits
	bit -= l.bits &^ uint64(int64(bit-l.bits)>>63) // no branch: it would be a coin toss
	return int(bit / 8), 1 << (bit % 8)
}

func (l *link) contains(h Hash) bool {
	x := h.start
	for range l.hashes {
		if i, mask := l.locate(x); *l.array.At(i)&mask == 0 {
			return false
		}
		x += h.step
	}
	return true
}

// add sets an item's bits and reports whether any was clear.
func (l *link) add(owner *cow.Owner, h Hash) bool {
	var wasClear byte
	x := h.start
	for range l.hashes {
		i, mask := l.locate(x)
		if !l.array.Claimed(owner, i) {
			l.array.Claim(owner, i)
		}
		b := l.array.At(i)
		wasClear |= mask &^ *b
		*b |= mask
		x += h.step
	}
	if wasClear == 0 {
		return false
	}
	l.items++
	return true
}

// prefetch starts loading an item's first probes.
func (l *link) prefetch(h Hash, probes int) {
	var room [16]*byte
	addresses := room[:min(probes, len(room))]
	x := h.start
	for n := range addresses {
		i, _ := l.locate(x)
		addresses[n] = l.array.At(i)
		x += h.step
	}
	simd.PrefetchAll(addresses)
}
