package bloom

import (
	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// A link is a plain Bloom filter. Probe i of an item is the bit numbered
// start + i·step, modulo 2⁶⁴ and then modulo the number of bits.
type link struct {
	array   paged.Array
	modulus simd.Modulus // of the number of bits
	shape
}

// usualProbes is how many of an item's probes are located at once. It covers error rates down to 0.003 %.
const usualProbes = 16

func newLink(s shape) link {
	return link{array: paged.New(s.bytes()), modulus: simd.NewModulus(s.bits), shape: s}
}

func (l *link) contains(h Hash) bool {
	x := h.start
	for range l.hashes {
		if bit := l.modulus.Reduce(x); *l.array.At(int(bit / 8))&(1<<(bit%8)) == 0 {
			return false
		}
		x += h.step
	}
	return true
}

// add sets an item's bits and reports whether any was clear.
func (l *link) add(owner *cow.Owner, h Hash) bool {
	var room [usualProbes + simd.LocateSlack]uint64
	var wasClear byte
	for left := l.hashes; left > 0; left -= usualProbes {
		wasClear |= l.set(owner, simd.Locate(room[:], min(left, usualProbes), &l.array, &l.modulus, h.start, h.step))
		h.start += usualProbes * h.step
	}
	return l.count(wasClear)
}

// set sets the numbered bits, and returns zero if all were set already.
func (l *link) set(owner *cow.Owner, bits []uint64) (wasClear byte) {
	for _, bit := range bits {
		i, mask := int(bit/8), byte(1)<<(bit%8)
		if !l.array.Claimed(owner, i) {
			l.array.Claim(owner, i)
		}
		b := l.array.At(i)
		wasClear |= mask &^ *b
		*b |= mask
	}
	return wasClear
}

// count counts an item if it found a bit clear, and reports whether it did.
func (l *link) count(wasClear byte) bool {
	if wasClear != 0 {
		l.items++
	}
	return wasClear != 0
}

// prefetch starts loading an item's first probes.
func (l *link) prefetch(h Hash, probes int) {
	var room [usualProbes + simd.LocateSlack]uint64
	simd.Locate(room[:], min(probes, usualProbes), &l.array, &l.modulus, h.start, h.step)
}
