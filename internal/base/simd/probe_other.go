//go:build !amd64

package simd

import (
	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
)

func locateVector(_, _, _ []uint64, _ *paged.Array, _ *Modulus) (ok bool) { return false }

func siftVector(_, _, _, _ []uint64, _ *paged.Array) (kept int, ok bool) { return 0, false }

// PrefetchProbes starts loading the bits of one item's first probes. The array has at least m bits.
func PrefetchProbes(array *paged.Array, m *Modulus, next, step uint64, probes int) {
	var room [16]*byte
	addresses := room[:min(probes, len(room))]
	for i := range addresses {
		addresses[i] = array.At(int(m.Reduce(next) / 8))
		next += step
	}
	PrefetchAll(addresses)
}

func allProbesSetKernel(_ *paged.Array, _ *Modulus, _, _ uint64, _ int) (allSet, ok bool) {
	return false, false
}

func setProbesKernel(_ *paged.Array, _ *cow.Owner, _ *Modulus, _, _ uint64, _ int) (done int, wasClear bool) {
	return 0, false
}
