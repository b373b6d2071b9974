package simd

import (
	"math"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/paged"
)

// A Modulus finds remainders by multiplying, which is quicker than dividing.
type Modulus struct {
	n          uint64
	reciprocal uint64  // ⌊(2⁶⁴−1) / n⌋
	inverse    float64 // 1 / n
}

// NewModulus takes a number from 8 to 2⁵⁰.
func NewModulus(n uint64) Modulus {
	return Modulus{n: n, reciprocal: math.MaxUint64 / n, inverse: 1 / float64(n)}
}

// Reduce returns x modulo m.
func (m *Modulus) Reduce(x uint64) uint64 {
	quotient, _ := bits.Mul64(x, m.reciprocal) // at most one short
	x -= quotient * m.n
	return min(x, x-m.n)
}

// Probes are the probe sequences of some items in a Bloom filter. Those of item i are the
// bits numbered Next[i], Next[i]+Step[i] and so on, modulo 2⁶⁴ and then modulo the number of bits.
type Probes struct {
	Next, Step []uint64
	Item       []uint64 // for the caller to tell the items apart
}

// Sift makes the next probe of every item, and keeps in order those that find their bit set.
// No branch depends on a bit, so the cache misses overlap. The array has at least m bits.
func (p *Probes) Sift(array *paged.Array, m *Modulus) {
	n := len(p.Next)
	next, step, item := p.Next, p.Step[:n], p.Item[:n]
	kept, ok := siftVector(array, m, next, step, item)
	if !ok {
		for i, x := range next {
			bit := m.Reduce(x)
			next[kept], step[kept], item[kept] = x+step[i], step[i], item[i]
			kept += int(*array.At(int(bit / 8)) >> (bit % 8) & 1)
		}
	}
	p.Next, p.Step, p.Item = next[:kept], step[:kept], item[:kept]
}

// LocateSlack is how many numbers past its result Locate may overwrite.
const LocateSlack = 7

// Locate returns, in room, the bit numbers of one item's first probes, and starts loading
// those bits. Room has space for LocateSlack more than that. The array has at least m bits.
func Locate(room []uint64, probes int, array *paged.Array, m *Modulus, next, step uint64) []uint64 {
	located := room[:probes+LocateSlack][:probes]
	if probes > 0 && !locateVector(located, array, m, next, step) {
		locatePortable(located, array, m, next, step)
	}
	return located
}

func locatePortable(located []uint64, array *paged.Array, m *Modulus, next, step uint64) {
	var addresses [16]*byte
	for len(located) > 0 {
		n := min(len(located), len(addresses))
		for i := range n {
			located[i] = m.Reduce(next)
			addresses[i] = array.At(int(located[i] / 8))
			next += step
		}
		PrefetchAll(addresses[:n])
		located = located[n:]
	}
}
