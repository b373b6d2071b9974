package simd

import (
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestRankAgreesWithTheStandardLibrary(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		require.Zero(t, Rank(nil, 1))
		for n := range MaxSort + 40 {
			values := make([]uint16, n+1)
			for i := range values {
				values[i] = uint16(r.Uint32())
			}
			slices.Sort(values)
			some := int(values[r.IntN(n+1)])
			for _, limit := range []int{0, some, some + 1, 1<<16 - 1, 1 << 16} {
				want := sort.Search(n, func(i int) bool { return int(values[i]) >= limit })
				require.Equal(t, want, Rank(values[:n], limit))
			}
		}
	})
}
