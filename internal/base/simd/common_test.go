package simd

import (
	"math/bits"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestCountCommonCountsTheBitsOfAnAnd(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for range 100 {
			n, want := r.IntN(1<<r.IntN(14)), 0
			a, b := sparseBytes(r, n, r.IntN(3)), sparseBytes(r, n+r.IntN(300), r.IntN(3))
			for i := range a {
				want += bits.OnesCount8(a[i] & b[i])
			}
			require.Equal(t, want, CountCommon(a, b))
		}
	})
}
