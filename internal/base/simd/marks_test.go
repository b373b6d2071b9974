package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMarksArePackedAndCleared(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r, marks := rand.New(rand.NewPCG(4, 4)), new(Marks)
		for _, n := range []int{1_000_000, 30_000, 1, 0} {
			var want, got [len(Marks{}) / 8]byte
			for range n {
				offset := r.IntN(len(marks))
				marks[offset] = Mark
				want[offset/8] |= 0x80 >> (offset % 8)
			}
			marks.Pack(&got)
			require.Equal(t, want, got)
		}
	})
}
