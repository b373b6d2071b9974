package bitmap

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestOffsetsCopyAnyChunkOverAnyOtherAndSpareClones(t *testing.T) {
	r := seeded.Rand(t)
	for _, length := range []int{100, ChunkLen + 1, 6*ChunkLen + 77} {
		random := func() (*Bitmap, []byte) {
			p := make([]byte, length)
			for range length >> r.IntN(14) {
				p[r.IntN(length)] |= 1 << r.IntN(8)
			}
			return FromBytes(p), p
		}
		for range 30 {
			from, want := random()
			to, old := random()
			clone := to.Clone()
			for index := range units(length, ChunkLen) {
				to.SetOffsets(index, nil)
			}
			for index, count := range from.Chunks {
				offsets := from.AppendOffsets(nil, index)
				require.NotEmpty(t, offsets)
				require.Len(t, offsets, count)
				to.SetOffsets(index, offsets)
			}
			require.True(t, bytes.Equal(want, to.AppendRange(nil, 0, to.Len())))
			require.Equal(t, from.Count(), to.Count())
			require.True(t, bytes.Equal(old, clone.AppendRange(nil, 0, length)))
		}
	}
}
