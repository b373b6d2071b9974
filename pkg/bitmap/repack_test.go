package bitmap

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// percentFull returns n bytes of which that share of the bits, at random places, is set.
func percentFull(r *rand.Rand, n, percent int) model {
	m := make(model, n)
	for left := 8 * n * percent / 100; left > 0; {
		if offset := r.IntN(8 * n); !m.get(offset) {
			m.set(offset, true)
			left--
		}
	}
	return m
}

func TestAQuietBitmapTakesAShareOfItsLength(t *testing.T) {
	for percent, share := range map[int]float64{2: 0.30, 5: 0.50, 10: 0.75, 25: 1.01} {
		want := percentFull(seeded.Rand(t), 3*pageBytes+1234, percent)
		b := FromBytes(want)
		repack(b)
		requireSame(t, want, b)
		assert.LessOrEqual(t, float64(b.Size()), share*float64(len(want)), "%d %%", percent)

		size, before := b.Size(), heaptest.Live()
		b.Release()
		assert.InEpsilon(t, before-heaptest.Live(), size, 0.05, "the heap at %d %%", percent)
		require.Len(t, want, 3*pageBytes+1234) // it must outlive the measurement
	}
}

func TestALateWriteUnpacksOnlyItsChunk(t *testing.T) {
	want := percentFull(seeded.Rand(t), 2*pageBytes, 5)
	b := FromBytes(want)
	repack(b)
	warm := b.Size()

	b.Set(uint32(want.find(true, 0, pageBits)), true)
	assert.Equal(t, warm, b.Size(), "a write that changes nothing")
	assert.False(t, b.Repack())

	offset := want.find(false, pageBits, 2*pageBits)
	b.Set(uint32(offset), true)
	want.set(offset, true)
	assert.Equal(t, warm+chunkBytes, b.Size())
	assert.Equal(t, 1, repack(b))
	assert.InDelta(t, warm, b.Size(), chunkBytes)
	requireSame(t, want, b)
}

func TestWritesNeverMakeAPackedBitmapLargerThanAPlainOne(t *testing.T) {
	r := seeded.Rand(t)
	want := percentFull(r, pageBytes, 10)
	b := FromBytes(want)
	plain := b.Size()
	repack(b)
	original, clone := slices.Clone(want), b.Clone()
	for range 500 {
		offset := r.IntN(pageBits)
		b.Set(uint32(offset), true)
		want.set(offset, true)
		require.LessOrEqual(t, b.Size(), plain+pageChunks*chunkHeaderSize)
	}
	requireSame(t, want, b)
	requireSame(t, original, clone)
}

func TestEvenlySpreadBitsAreLeftDense(t *testing.T) {
	want := model(slices.Repeat([]byte{1}, pageBytes))
	b := FromBytes(want)
	plain := b.Size()
	assert.Equal(t, 1, repack(b))
	assert.Equal(t, plain, b.Size())
	requireSame(t, want, b)
}

func TestEveryBitOfAPackedChunkIsRead(t *testing.T) {
	want := percentFull(seeded.Rand(t), maxFlat+1, 10)
	b := FromBytes(want)
	repack(b)
	require.Equal(t, packedKind, b.long.chunk(0).kind)
	var set []int
	for offset := range 8 * len(want) {
		if b.Get(uint32(offset)) != want.get(offset) {
			require.Fail(t, "Get returned the wrong bit", "offset %d", offset)
		}
		if want.get(offset) {
			set = append(set, offset)
		}
	}
	assert.Equal(t, set, slices.Collect(b.Offsets(true, 0, 8*len(want))))
}
