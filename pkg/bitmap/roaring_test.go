package bitmap

import (
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func portable(tb testing.TB, set *roaring.Bitmap) []byte {
	tb.Helper()
	set.RunOptimize()
	data, err := set.ToBytes()
	require.NoError(tb, err)
	return data
}

func TestParsedRoaringKnowsItsSizeAsABitmap(t *testing.T) {
	for _, count := range []uint64{1, 1024, 1025, 5000, chunkBits - 1, chunkBits} {
		set := roaring.New()
		for end := uint64(1 << 32); end > 1<<32-1000*chunkBits; end -= chunkBits {
			set.AddRange(end-count, end)
		}
		parsed, err := ParseRoaring(portable(t, set))
		require.NoError(t, err)
		size := parsed.Bitmap().Size()
		assert.GreaterOrEqual(t, parsed.BitmapSize(), size, count)
		assert.LessOrEqual(t, parsed.BitmapSize(), size+1000*containerSize, count)
	}
}

func FuzzRoaringDataIsRefusedOrRoundTrips(f *testing.F) {
	set := roaring.BitmapOf(3, 70_000)
	f.Add(portable(f, set))
	set.AddRange(100_000, 300_000)
	f.Add(portable(f, set))
	for id := range uint32(5000) {
		set.Add(1<<20 + 3*id)
	}
	f.Add(portable(f, set))
	f.Fuzz(func(t *testing.T, data []byte) {
		bits, err := FromRoaring(data)
		if err != nil {
			require.ErrorIs(t, err, ErrNotRoaring)
			return
		}
		written, err := bits.ToRoaring()
		require.NoError(t, err)
		again, err := FromRoaring(written)
		require.NoError(t, err)
		require.Zero(t, Combine(Xor, bits, again).Count())
	})
}
