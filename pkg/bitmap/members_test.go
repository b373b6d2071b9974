package bitmap

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func TestManyOffsetsAtOnceAgreeWithTheModel(t *testing.T) {
	r := seeded.Rand(t)
	for range 60 {
		want := model(randomBytes(r, pick(r, 0, 9, 600, 6*chunkBytes)))
		b, on, changed := FromBytes(want), r.IntN(2) == 0, 0
		offsets := make([]uint32, pick(r, 1, lookahead, 1000))
		var before, got []bool
		for i := range offsets {
			offsets[i] = uint32(r.IntN(8*len(want) + 100))
			before = append(before, want.get(int(offsets[i])))
		}
		b.GetAll(offsets, func(on bool) { got = append(got, on) })
		require.Equal(t, before, got)

		for _, offset := range offsets {
			if want.get(int(offset)) != on {
				want.set(int(offset), on)
				changed++
			}
		}
		limit := b.Size() + b.SetAllSize(len(offsets), len(want)) + 2*chunkBytes
		require.Equal(t, changed, b.SetAll(offsets, on))
		requireSame(t, want, b)
		require.LessOrEqual(t, b.Size(), limit)

		for _, offset := range offsets[:min(len(offsets), 5)] {
			end, streak := int(offset), 0
			for streak <= end && want.get(end-streak) {
				streak++
			}
			require.Equal(t, streak, b.Streak(offset))

			var listed []int
			for at := end; at < min(end+3000, 8*len(want)); at++ {
				if want.get(at) == on {
					listed = append(listed, at)
				}
			}
			require.Equal(t, listed, slices.Collect(b.Offsets(on, end, end+3000)))
		}
	}
}
