package simd

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestSortAgreesWithTheStandardLibrary(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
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
