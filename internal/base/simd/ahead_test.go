package simd

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestLoadingAheadChangesNoResult(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		r := seeded.Rand(t)
		for range 100 {
			n, op := stripBytes*r.IntN(5)+r.IntN(2), BoolOp(r.IntN(int(ExactlyOne)+1))
			a, b, want := sparseBytes(r, n, 1), sparseBytes(r, n, 1), make([]byte, n)
			require.Equal(t, Boolean(op, want, a, b), BooleanAhead(op, a, a, b, new(byte)))
			require.Equal(t, want, a)
		}
	})
}
