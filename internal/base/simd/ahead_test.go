package simd

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestLoadingAheadChangesNoResult(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for range 100 {
			n, op := stripBytes*r.IntN(5)+r.IntN(2), BoolOp(r.IntN(int(ExactlyOne)+1))
			a, b, want := sparseBytes(r, n, 1), sparseBytes(r, n, 1), make([]byte, n)
			require.Equal(t, Boolean(op, want, a, b), BooleanAhead(op, a, a, b, new(byte)))
			require.Equal(t, want, a)
		}
	})
}

func TestGrowAndCountIsTwoUnions(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r := seeded.Rand(t)
		for range 100 {
			n := stripBytes*r.IntN(5) + r.IntN(2)
			dst, added, other, want := sparseBytes(r, n, 2), sparseBytes(r, n, 2), sparseBytes(r, n, 2), make([]byte, n)
			Boolean(Or, want, dst, added)
			require.Equal(t, Boolean(Or, make([]byte, n), want, other), GrowAndCount(dst, added, other, []*byte{nil, new(byte)}[r.IntN(2)]))
			require.Equal(t, want, dst)
		}
	})
}
