package simd

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestMarksArePackedAndCleared(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		t.Helper()
		r, marks := seeded.Rand(t), new(Marks)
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
