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
	return x - m.n&^uint64(int64(x-m.n)>>63) // min would compile to a branch, which is a coin toss
}

// Probes are the probe sequences of some items in a Bloom filter. Those of item i are the
// bits numbered Next[i], Next[i]+Step[i] and so on, modulo 2⁶⁴ and then modulo the number of bits.
type Probes struct {
	Next, Step []uint64
	Item       []uint64 // for the caller to tell the items apart
}

// Locate writes to bits the number of each item's next probe, starts loading those bits, and
// moves on to the probe after. The array has at least m bits.
func (p *Probes) Locate(bits []uint64, array *paged.Array, m *Modulus) {
	next := p.Next
	bits, step := bits[:len(next)], p.Step[:len(next)]
	if len(next) == 0 || locateVector(bits, next, step, array, m) {
		return
	}
	var addresses [32]*byte
	for first := 0; first < len(next); first += len(addresses) {
		some := addresses[:min(len(addresses), len(next)-first)]
		for j := range some {
			i := first + j
			bits[i] = m.Reduce(next[i])
			next[i] += step[i]
			some[j] = array.At(int(bits[i] / 8))
		}
		PrefetchAll(some)
	}
}

// Sift is Locate, after which it keeps, in order, only the items that find their bit set.
// No branch depends on a bit.
func (p *Probes) Sift(bits []uint64, array *paged.Array, m *Modulus) {
	p.Locate(bits, array, m)
	n := len(p.Next)
	bits, next, step, item := bits[:n], p.Next, p.Step[:n], p.Item[:n]
	kept, ok := siftVector(bits, next, step, item, array)
	if !ok {
		for i, bit := range bits {
			next[kept], step[kept], item[kept] = next[i], step[i], item[i]
			kept += int(*array.At(int(bit / 8)) >> (bit % 8) & 1)
		}
	}
	p.Next, p.Step, p.Item = next[:kept], step[:kept], item[:kept]
}
