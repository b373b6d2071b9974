package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSortAgreesWithTheStandardLibrary(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := rand.New(rand.NewPCG(3, 3))
		for n := range MaxSort + 1 {
			for _, distinct := range []int{2, 100, 1 << 16} {
				var values [MaxSort]uint16
				for i := range values {
					values[i] = ^uint16(r.IntN(distinct))
				}
				want := slices.Clone(values[:n])
				slices.Sort(want)
				Sort(&values, n)
				require.Equal(t, want, values[:n])
			}
		}
	})
}
