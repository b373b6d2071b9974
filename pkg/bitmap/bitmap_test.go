package bitmap

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// A pair is a Bitmap and what it should hold.
type pair struct {
	bitmap *Bitmap
	model  model
}

func (p *pair) clone() *pair { return &pair{p.bitmap.Clone(), slices.Clone(p.model)} }

// randomOffset favours the edges of chunks and pages.
func randomOffset(r *rand.Rand, limit int) int {
	offset := r.IntN(limit)
	if r.IntN(2) == 0 {
		unit := pick(r, chunkBits, chunkBits, pageBits)
		offset = max(0, offset/unit*unit+r.IntN(140)-70)
	}
	return offset
}

func (p *pair) writeAtRandom(t *testing.T, r *rand.Rand, limit int) {
	t.Helper()
	switch offset := randomOffset(r, limit); r.IntN(8) {
	case 0, 1, 2:
		on, stride := r.IntN(3) > 0, pick(r, 1, 3, 101)
		for range pick(r, 1, 1, 10, 300) {
			if p.model.get(offset) != p.bitmap.Set(uint32(offset), on) {
				require.Fail(t, "Set returned the wrong bit", "offset %d", offset)
			}
			p.model.set(offset, on)
			offset += stride
		}
	case 3, 4:
		data := randomBytes(r, 1+r.IntN(min(limit/8, pick(r, 10, 1000, 3*chunkBytes))))
		p.bitmap.SetRange(offset/8, data)
		p.model.grow(offset/8 + len(data))
		copy(p.model[offset/8:], data)
	case 5:
		width, value := 1+r.IntN(64), pick(r, 0, math.MaxUint64, r.Uint64())
		p.bitmap.SetField(uint32(offset), width, value)
		for i := range width {
			p.model.set(offset+i, value>>(width-1-i)&1 == 1)
		}
	case 6:
		p.bitmap.Grow(offset / 8)
		p.model.grow(offset / 8)
	case 7:
		pick(r, p.bitmap.Repack, p.bitmap.Thaw, func() bool { toAnyTier(r, p.bitmap); return true })()
	}
}

func (p *pair) readAtRandom(t *testing.T, r *rand.Rand, limit int) {
	t.Helper()
	from := randomOffset(r, limit)
	to := pick(r, from+r.IntN(100), from+r.IntN(2*chunkBits), randomOffset(r, limit))
	width := 1 + r.IntN(64)
	p.bitmap.Prefetch(uint32(from))
	require.Equal(t, p.model.get(from), p.bitmap.Get(uint32(from)))
	require.Equal(t, p.model.field(from, width), p.bitmap.Field(uint32(from), width))
	require.Equal(t, p.model.count(from, to), p.bitmap.CountRange(from, to))
	require.Equal(t, p.model.find(true, from, to), p.bitmap.Find(true, from, to))
	require.Equal(t, p.model.find(false, from, to), p.bitmap.Find(false, from, to))

	if from, to = from/8, min(to/8, len(p.model)); from <= to {
		want := "prefix" + string(p.model[from:to])
		streamed := bytes.NewBufferString("prefix")
		require.NoError(t, p.bitmap.WriteRange(streamed, from, to))
		require.Equal(t, want, streamed.String())
		require.Equal(t, want, string(p.bitmap.AppendRange([]byte("prefix"), from, to)))

		room := bytes.Repeat([]byte{0xaa}, width)
		span, built := p.bitmap.Span(from, to, room)
		require.Equal(t, from == to, len(span) == 0)
		require.True(t, bytes.HasPrefix(p.model[from:to], span))
		require.True(t, !built || bytes.HasPrefix(room, span))
	}
}

func TestRandomOperationsAgreeWithPlainBytes(t *testing.T) {
	for _, run := range []struct{ limit, rounds int }{
		{100, 4}, {8 * alwaysFlat, 8}, {8 * maxFlat, 16}, {6 * chunkBits, 12}, {2*pageBits + chunkBits, 1},
	} {
		for round := range run.rounds {
			r := seeded.Stream(t, run.limit+round)
			start := randomBytes(r, round%2*r.IntN(run.limit/8))
			family := []*pair{{inAnyTier(r, start), start}}
			for range 150 {
				i := r.IntN(len(family))
				family[i].writeAtRandom(t, r, run.limit)
				pick(r, family...).readAtRandom(t, r, run.limit)
				switch event := r.IntN(25); {
				case event == 0:
					family = append(family, family[i].clone())
				case event == 1 && len(family) > 1:
					requireSame(t, family[i].model, family[i].bitmap)
					family[i].bitmap.Release()
					family = slices.Delete(family, i, i+1)
				}
			}
			for _, p := range family {
				requireSame(t, p.model, p.bitmap)
			}
		}
	}
}

func TestClonesAreReadAndReleasedWhileTheOriginalIsWritten(t *testing.T) {
	const limit = 8 * chunkBits
	r := seeded.Rand(t)
	start := randomBytes(r, limit/8)
	original := &pair{inAnyTier(r, start), start}
	var readers sync.WaitGroup
	for range 60 {
		clone := original.clone()
		readers.Go(func() {
			var nested sync.WaitGroup
			nested.Go(func() { clone.bitmap.Clone().Release() })
			assert.True(t, bytes.Equal(clone.model, clone.bitmap.AppendRange(nil, 0, clone.bitmap.Len())))
			nested.Wait()
			clone.bitmap.Release()
		})
		for range 5 {
			original.writeAtRandom(t, r, limit)
		}
	}
	readers.Wait()
	requireSame(t, original.model, original.bitmap)
}

func TestRangesSpanWholePages(t *testing.T) {
	b := allOnes(3 * pageBytes)
	assert.Equal(t, -1, b.Find(false, 0, math.MaxInt))
	b.Set(2*pageBits+5, false)
	assert.Equal(t, 2*pageBits+5, b.Find(false, 1, math.MaxInt))
	assert.Equal(t, 3*pageBits-3, b.CountRange(1, 3*pageBits-1))
}

func TestAWrappedStringIsWrittenInPlaceUntilItGrows(t *testing.T) {
	for _, n := range []int{4, 2 * maxFlat} {
		memory := make([]byte, n+1)
		var b Bitmap
		b.Wrap(memory[:n])
		clone := b.Clone()
		b.Set(0, true)
		b.SetRange(1, []byte{7})
		assert.False(t, clone.Get(0))
		flat, ok := b.Flat()
		require.True(t, ok)
		assert.Same(t, &memory[0], &flat[0])

		b.SetRange(n, []byte{9})
		b.Set(1, true)
		assert.Equal(t, []byte{0xc0, 7}, b.AppendRange(nil, 0, 2))
		b.Release()
		assert.Zero(t, b.Len())
		assert.Equal(t, []byte{0x80, 7, 0}, []byte{memory[0], memory[1], memory[n]})
	}
}

func TestAFieldAtTheLastOffsetEndsPastMaxLen(t *testing.T) {
	var b Bitmap
	b.SetField(math.MaxUint32, 64, math.MaxUint64)
	assert.Equal(t, MaxLen+8, b.Len())
	assert.Equal(t, uint64(math.MaxUint64), b.Field(math.MaxUint32, 64))
	assert.Equal(t, 1<<32+63, b.Find(false, math.MaxUint32, math.MaxInt))
	assert.Equal(t, 8*b.Len()-64, Combine(Not, &b).Count())
}

func TestWriteRangeStopsAtTheFirstError(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, allOnes(MaxLen).WriteRange(writer, 0, MaxLen), io.ErrClosedPipe)
}

// scattered returns a Bitmap on which n random bits below limit were set.
func scattered(r *rand.Rand, n, limit int) *Bitmap {
	b := new(Bitmap)
	for range n {
		b.Set(uint32(r.IntN(limit)), true)
	}
	return b
}

func repack(b *Bitmap) (steps int) {
	for b.Repack() {
		steps++
	}
	return steps
}

func TestMemoryFollowsTheContents(t *testing.T) {
	r := seeded.Rand(t)
	oneBit := func(offset uint32) *Bitmap {
		b := new(Bitmap)
		b.Set(offset, true)
		return b
	}
	assert.Less(t, oneBit(500_000).Size(), 256)
	assert.Less(t, oneBit(math.MaxUint32).Size(), 10<<10)
	assert.Less(t, scattered(r, 2000, 1<<32).Size(), 160<<10)
	assert.Less(t, scattered(r, 5000, 10_000).Size(), 2*10_000/8)
	assert.Less(t, FromBytes(make([]byte, maxFlat)).Size(), 256)
	assert.Less(t, FromBytes(bytes.Repeat([]byte{0xff}, 1<<20)).Size(), 8<<10)
	assert.Less(t, scattered(r, 100_000, 2*pageBits).CloneSize(), 256)
	assert.Greater(t, FromBytes(ones[:]).CloneSize(), chunkBytes)

	for _, n := range []int{1 << 10, 9 << 10, 1 << 20} {
		text := bytes.Repeat([]byte("x"), n)
		assert.Less(t, FromBytes(text).Size(), n+max(n/50, 300), "%d bytes of text", n)
	}
}

func TestSizeIsCloseToTheHeapInUse(t *testing.T) {
	for _, limit := range []int{1 << 24, 1 << 27, 1 << 32} {
		before := heaptest.Live()
		b := scattered(seeded.Rand(t), 100_000, limit)
		used := heaptest.Live() - before
		assert.InEpsilon(t, used, b.Size(), 0.1)
	}
}

func TestRepackShrinksABitmapAPageAtATime(t *testing.T) {
	b := scattered(seeded.Rand(t), 2*pageChunks*400, 2*pageBits)
	b.Grow(2 * pageBytes)
	want, clone := b.AppendRange(nil, 0, b.Len()), b.Clone()
	assert.Greater(t, b.Size(), b.Len())

	assert.Equal(t, 2, repack(b))
	assert.Less(t, b.Size(), b.Len()/8)
	requireSame(t, want, b)
	requireSame(t, want, clone)
}

func TestRepackDropsEmptyChunksAndSharesFullOnes(t *testing.T) {
	var b Bitmap
	b.Grow(pageBytes)
	for _, on := range []bool{true, false} {
		for offset := range uint32(chunkBits) {
			b.Set(offset, on)
		}
		repack(&b)
		assert.Equal(t, oneIf(on)*chunkBits, b.Count())
		assert.Less(t, b.Size(), 256)
	}
}

func TestAccessInPlaceDoesNotAllocate(t *testing.T) {
	r := seeded.Rand(t)
	memory, buffer := make([]byte, 64), make([]byte, 0, 64)
	use := func(b *Bitmap) {
		b.Prefetch(9)
		b.Set(9, !b.Get(9))
		b.SetField(20, 3, b.Field(20, 3)+1)
		b.Find(true, b.CountRange(3, 99), 500)
		b.AppendRange(buffer, 0, 64)
	}
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		var b Bitmap
		b.Wrap(memory)
		use(&b)
	}))
	for _, n := range []int{200, 10_000} {
		b := scattered(r, n, 8*chunkBits)
		assert.Zero(t, heaptest.Allocations(t, 100, func() { use(b) }))
	}
}
