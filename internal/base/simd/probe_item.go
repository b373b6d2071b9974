package simd

import (
	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
)

// The functions here make one item's probes, as [Probes] defines them, in an array of at least m bits.
// Their kernels are scalar, since a vector's remainders take longer to arrive than it saves.

// ProbesAtOnce bits are tested together. Half the bits of a full filter are set, so a branch on each
// would be a coin toss, while so many turn away all but a few of the items that the filter lacks.
const ProbesAtOnce = 4

// AllProbesSet reports whether an item's bits are all set.
func AllProbesSet(array *paged.Array, m *Modulus, next, step uint64, probes int) bool {
	if allSet, ok := allProbesSetKernel(array, m, next, step, probes); ok {
		return allSet
	}
	allSet := uint(1)
	for probe := 1; probe <= probes; probe++ {
		bit := m.Reduce(next)
		allSet &= uint(*array.At(int(bit / 8))) >> (bit % 8)
		if probe%ProbesAtOnce == 0 && allSet == 0 {
			break
		}
		next += step
	}
	return allSet != 0
}

// SetProbes sets an item's bits and reports whether any was clear.
func SetProbes(array *paged.Array, owner *cow.Owner, m *Modulus, next, step uint64, probes int) (wasClear bool) {
	done, wasClear := setProbesKernel(array, owner, m, next, step, probes)
	var cleared byte
	for probe := done; probe < probes; probe++ {
		bit := m.Reduce(next + uint64(probe)*step)
		i, mask := int(bit/8), byte(1)<<(bit%8)
		if !array.Claimed(owner, i) {
			array.Claim(owner, i)
		}
		b := array.At(i)
		cleared |= mask &^ *b
		*b |= mask
	}
	return wasClear || cleared != 0
}
