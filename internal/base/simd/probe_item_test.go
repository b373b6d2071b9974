package simd

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/paged"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestOneItemsProbesAgreeWithASetOfBitsAndSpareClones(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for _, bytes := range []int{1, 3, 200, 5000, 3*paged.PageSize + 5} {
			var owner cow.Owner
			array, n := paged.New(bytes), uint64(8*bytes)
			m, model := NewModulus(n), make([]byte, bytes)
			var clone paged.Array
			var cloned []byte
			for round := range 3000 {
				if round == 20 {
					owner.Fork()
					clone, cloned = array.Clone(), contentsOf(&array)
				}
				next, step, probes := edgesOf(r, n)[min(r.IntN(24), 11)], r.Uint64(), r.IntN(14)
				allSet := true
				for i := range uint64(probes) {
					bit := (next + i*step) % n
					allSet = allSet && model[bit/8]>>(bit%8)&1 == 1
					model[bit/8] |= 1 << (bit % 8)
				}
				require.Equal(t, allSet, AllProbesSet(&array, &m, next, step, probes))
				require.Equal(t, !allSet, SetProbes(&array, &owner, &m, next, step, probes))
				require.True(t, AllProbesSet(&array, &m, next, step, probes))
			}
			require.Equal(t, model, contentsOf(&array))
			require.Equal(t, cloned, contentsOf(&clone))
		}
	})
}

func contentsOf(array *paged.Array) (all []byte) {
	for len(all) < array.Len() {
		all = append(all, array.From(len(all))...)
	}
	return all
}
