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

func newLink(s shape) link {
	return link{array: paged.New(s.bytes()), modulus: simd.NewModulus(s.bits), shape: s}
}

// probesAtOnce bits are tested together. Half the bits of a full link are set, so a branch on each
// would be a coin toss, while so many turn away all but a few of the items that the link lacks.
const probesAtOnce = 4

func (l *link) contains(h Hash) bool {
	x, allSet := h.start, uint(1)
	for probe := 1; probe <= l.hashes; probe++ {
		bit := l.modulus.Reduce(x)
		allSet &= uint(*l.array.At(int(bit / 8))) >> (bit % 8)
		if probe%probesAtOnce == 0 && allSet == 0 {
			break
		}
		x += h.step
	}
	return allSet != 0
}

// add sets an item's bits and reports whether any was clear.
func (l *link) add(owner *cow.Owner, h Hash) bool {
	var wasClear byte
	x := h.start
	for range l.hashes {
		bit := l.modulus.Reduce(x)
		if i := int(bit / 8); !l.array.Claimed(owner, i) {
			l.array.Claim(owner, i)
		}
		wasClear |= l.set(bit)
		x += h.step
	}
	return l.count(wasClear)
}

// addLocated is add for an item whose bit numbers are every stride-th of bits.
func (l *link) addLocated(owner *cow.Owner, bits []uint64, stride int) bool {
	var wasClear byte
	for at := 0; at < len(bits); at += stride {
		bit := bits[at]
		if i := int(bit / 8); !l.array.Claimed(owner, i) {
			l.array.Claim(owner, i)
		}
		wasClear |= l.set(bit)
	}
	return l.count(wasClear)
}

// set sets a bit of a page that has been claimed, and returns zero if it was set already.
func (l *link) set(bit uint64) (wasClear byte) {
	b, mask := l.array.At(int(bit/8)), byte(1)<<(bit%8)
	wasClear = mask &^ *b
	*b |= mask
	return wasClear
}

// count counts an item if it found a bit clear, and reports whether it did.
func (l *link) count(wasClear byte) bool {
	if wasClear != 0 {
		l.items++
	}
	return wasClear != 0
}

// mostPrefetched is the number of probes at an error rate of 0.003 %.
const mostPrefetched = 16

// prefetch starts loading an item's first probes.
func (l *link) prefetch(h Hash, probes int) {
	simd.PrefetchProbes(&l.array, &l.modulus, h.start, h.step, min(probes, mostPrefetched))
}
