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

func (l *link) contains(h Hash) bool {
	return simd.AllProbesSet(&l.array, &l.modulus, h.start, h.step, l.hashes)
}

// add sets an item's bits and reports whether any was clear.
func (l *link) add(owner *cow.Owner, h Hash) bool {
	return l.count(simd.SetProbes(&l.array, owner, &l.modulus, h.start, h.step, l.hashes))
}

// addLocated is add for an item whose bit numbers are every stride-th of bits.
func (l *link) addLocated(owner *cow.Owner, bits []uint64, stride int) bool {
	var wasClear uint
	for at := 0; at < len(bits); at += stride {
		i, mask := int(bits[at]/8), uint(1)<<(bits[at]%8)
		if !l.array.Claimed(owner, i) {
			l.array.Claim(owner, i)
		}
		b := l.array.At(i)
		old := uint(*b)
		*b, wasClear = byte(old|mask), wasClear|mask&^old
	}
	return l.count(wasClear != 0)
}

// count counts an item if it is new, and reports whether it is.
func (l *link) count(isNew bool) bool {
	if isNew {
		l.items++
	}
	return isNew
}

// mostPrefetched is the number of probes at an error rate of 0.003 %.
const mostPrefetched = 16

// prefetch starts loading an item's first probes.
func (l *link) prefetch(h Hash, probes int) {
	simd.PrefetchProbes(&l.array, &l.modulus, h.start, h.step, min(probes, mostPrefetched))
}
