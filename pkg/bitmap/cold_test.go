package bitmap

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

// A memoryFile counts the bytes that are read from it.
type memoryFile struct {
	bytes.Buffer
	read atomic.Int64
}

func (f *memoryFile) ReadAt(p []byte, at int64) (int, error) {
	f.read.Add(int64(len(p)))
	return bytes.NewReader(f.Bytes()).ReadAt(p, at)
}

// freezeDuring freezes b, which something else may write to meanwhile.
func freezeDuring(b *Bitmap, meanwhile func()) (file *memoryFile, adopted bool) {
	file, clone := new(memoryFile), b.Clone()
	defer clone.Release()
	frozen, err := clone.Freeze(file, &ColdFile{Name: "f", Data: file, BufferSize: 100 << 10})
	if err != nil {
		panic(err)
	}
	meanwhile()
	return file, b.Adopt(frozen)
}

func freeze(b *Bitmap) *memoryFile {
	file, _ := freezeDuring(b, func() {})
	return file
}

func TestAColdBitmapKeepsOnlyItsCountsInMemory(t *testing.T) {
	want := percentFull(seeded.Rand(t), 2*pageBytes+100, 25)
	b := FromBytes(want)
	file := freeze(b)
	cold := b.Size()
	assert.Less(t, cold, len(want)/200)
	assert.Equal(t, want.count(0, 8*len(want)), b.CountRange(0, 8*len(want)))
	assert.Zero(t, file.read.Load())

	requireSame(t, want, b)
	assert.Equal(t, cold, b.Size(), "after reads")
	b.Set(pageBits, true)
	assert.Equal(t, cold+chunkBytes, b.Size(), "after a late write")

	want.set(pageBits, true)
	for b.Thaw() {
		require.NoError(t, b.Check())
	}
	file.Reset()
	requireSame(t, want, b)
}

func TestWritesDuringAFreezeAreKept(t *testing.T) {
	r := seeded.Rand(t)
	start := randomBytes(r, 12*chunkBytes)
	p := &pair{FromBytes(start), start}
	for range 40 {
		freezeDuring(p.bitmap, func() {
			for range r.IntN(4) {
				p.writeAtRandom(t, r, 12*chunkBits)
			}
		})
		requireSame(t, p.model, p.bitmap)
	}
}

func TestAnotherBitmapAdoptsNothing(t *testing.T) {
	r := seeded.Rand(t)
	want := percentFull(r, 5*chunkBytes, 25)
	b := FromBytes(percentFull(r, 5*chunkBytes, 25))
	_, adopted := freezeDuring(b, func() { *b = *FromBytes(want) })
	assert.False(t, adopted)
	requireSame(t, want, b)
}

func TestEveryReadOfADamagedFileFails(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	r := seeded.Rand(t)
	for name, damage := range map[string]func(*memoryFile){
		"truncated": func(f *memoryFile) { f.Truncate(f.Len() - 1) },
		"flipped":   func(f *memoryFile) { f.Bytes()[f.Len()-1] ^= 1 },
	} {
		for _, percent := range []int{1, 5, 25} {
			b := FromBytes(percentFull(r, 2*pageBytes, percent))
			damage(freeze(b))
			last, many := uint32(2*pageBits-1), slices.Repeat([]*Bitmap{b}, 10)
			for i, read := range []func(){
				func() { b.Get(last) },
				func() { b.Set(last, true) },
				func() { b.SetField(last-9, 8, 1) },
				func() { b.CountRange(0, int(last)) },
				func() { b.GetAll([]uint32{last}, func(bool) {}) },
				func() { b.ReadAhead(0, b.Len()) },
				func() { _ = b.WriteRange(io.Discard, 0, b.Len()) },
				func() { Combine(Or, many...) },
				func() { Group{Bitmaps: many}.Frequency() },
				func() { b.Thaw(); b.Thaw() },
			} {
				var failure *ReadError
				require.ErrorAs(t, Try(read), &failure, "read %d, %s, %d %%", i, name, percent)
				require.ErrorContains(t, failure, "cold file f: ")
				require.NoError(t, b.Check())
			}
			_, err := b.Freeze(io.Discard, new(ColdFile))
			require.ErrorContains(t, err, "cold file f: ")
		}
	}
}

func TestTryPassesOnOtherPanics(t *testing.T) {
	assert.PanicsWithValue(t, "other", func() { _ = Try(func() { panic("other") }) })
}

func TestSizesBoundWhatIsAllocatedToReadColdBitmaps(t *testing.T) {
	day := FromBytes(percentFull(seeded.Rand(t), pageBytes+1, 25))
	freeze(day)
	for _, n := range []int{1, 100} {
		g := Group{Bitmaps: slices.Repeat([]*Bitmap{day}, n)}
		assert.LessOrEqual(t, heaptest.AllocatedBy(func() { g.Retention() }), g.WorkSize(nil))
		assert.LessOrEqual(t, heaptest.AllocatedBy(func() { Combine(Or, g.Bitmaps...) }), CombineSize(Or, g.Bitmaps...))
	}
}

func FuzzAttachCold(f *testing.F) {
	original := FromBytes(randomBytes(seeded.Rand(f), 9*chunkBytes+5))
	file := freeze(original)
	f.Add(original.AppendColdIndex(nil))
	f.Fuzz(func(t *testing.T, index []byte) {
		b := new(Bitmap)
		b.Grow(original.Len())
		if b.AttachCold(&ColdFile{Data: file}, index) != nil {
			require.Zero(t, b.Count())
			return
		}
		require.NoError(t, b.Check())
		require.Equal(t, index, b.AppendColdIndex([]byte{}))
		_ = Try(func() { Combine(Not, b) })
	})
}
