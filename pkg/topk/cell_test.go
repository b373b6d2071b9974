package topk

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestAddingOneAgreesWithAddingAny(t *testing.T) {
	r, item := seeded.Rand(t), []byte("item")
	for _, decay := range []float64{0.01, 0.5, 0.9, 0.99, 1} {
		plain, err := New(Shape{K: 1, Width: 1, Depth: 9, Decay: decay}, nil)
		require.NoError(t, err)
		for range 1000 {
			for offset := range plain.cells.Cells(item) {
				count := []uint32{0, 1, r.Uint32N(5), r.Uint32N(200), math.MaxUint32}[r.IntN(5)]
				(*cell)(plain.cells.Edit(offset)).store(r.Uint32N(3), count)
			}
			quick, fingerprint := plain.Clone(), r.Uint32N(3)
			require.Equal(t, quick.addOne(item, fingerprint), plain.addToCells(item, fingerprint, 1))
			require.Equal(t, plain.cells.View(0), quick.cells.View(0))
			require.Equal(t, plain.decayer.state, quick.decayer.state)
		}
	}
}
