package topk

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

var item = pagedtest.Item

func sketch(t *testing.T, shape Shape) *Sketch {
	t.Helper()
	s, err := New(shape, nil)
	require.NoError(t, err)
	return s
}

// feed adds a stream in which the lower numbers are the more frequent.
func feed(s *Sketch, r *rand.Rand, items int) {
	zipf := rand.NewZipf(r, 1.1, 1, 100_000)
	for range items {
		s.Add(item(int(zipf.Uint64())), 1)
	}
}

func TestTheMostFrequentItemsAreFoundAmongManyMoreThanThereAreCells(t *testing.T) {
	s := sketch(t, Shape{K: 10, Width: 100, Depth: 4, Decay: 0.9})
	empty := s.Size()
	// The seed is fixed, because so small a sketch misses the tenth item of some streams.
	feed(s, rand.New(rand.NewPCG(1, 0)), 100_000)
	for i, e := range s.List() {
		assert.True(t, s.Contains(item(i)), i)
		empty += len(e.Item)
	}
	assert.Len(t, s.List(), 10)
	assert.Equal(t, empty, s.Size())
}

// A draw that depended only on the cell and the item would fail for ever once it had failed.
func TestAPersistentItemTakesOverACell(t *testing.T) {
	s := sketch(t, Shape{K: 1, Width: 1, Depth: 1, Decay: 0.9})
	s.Add(item(1), 30)
	for range 2000 {
		s.Add(item(2), 1)
	}
	assert.True(t, s.Contains(item(2)))
}

func TestALargeIncrementWearsACountAsSingleTriesWould(t *testing.T) {
	// The seed is fixed, because the bound is tight enough for some seeds to miss it by chance.
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		decay    float64
		count, n uint32
	}{
		{0.9, 5, 1}, {0.9, 30, 200}, {0.9, 8, 20}, {0.99, 300, 500}, {0.5, 900, 100}, {1, 7, 6}, {1, 7, 7}, {1, 7, 30},
		{0.9999, 20_000, 30_000}, {0.9999, 9000, 30_000}, {1 - 0x1p-53, 50_000, 30_000}, {1 - 0x1p-53, 9000, 30_000},
	} {
		rounds := min(2000, 1_000_000/int(c.n))
		d, got, want := newDecayer(c.decay), 0.0, 0.0
		for range rounds {
			count, n := d.decrement(c.count, c.n)
			got += float64(count) - float64(n)
			for count, n = c.count, c.n; n > 0; n-- {
				if r.Float64() < math.Pow(c.decay, float64(count)) {
					if count--; count == 0 {
						break
					}
				}
			}
			want += float64(count) - float64(n)
		}
		got, want = got/float64(rounds), want/float64(rounds)
		assert.InDelta(t, want, got, 0.1+0.015*math.Abs(want-float64(c.count)), c)
	}
}

func TestOnlyADecayCloseToOneRunsOutOfDraws(t *testing.T) {
	drawsFor := func(decay float64, count uint32) (draws int) {
		d, counting := newDecayer(decay), newDecayer(decay)
		for d.decrement(count, 100_000); counting.state != d.state; draws++ {
			counting.uniform()
		}
		return draws
	}
	for count := uint32(1); count < 2000; count += 7 {
		require.Less(t, drawsFor(0.99, count), MaxDraws)
	}
	assert.Equal(t, MaxDraws, drawsFor(0.999999, 100_000))
}

// A log that was written on one machine, or by an earlier release, must replay alike on another.
func TestTheDrawsNeverChange(t *testing.T) {
	d, sum := newDecayer(0.97), uint32(0)
	for i := range uint32(3000) {
		count, n := d.decrement(1+i%400, 1+i*i%5000)
		sum = 31*sum + count + n
	}
	assert.Equal(t, uint32(0x21d1f2bb), sum)

	d, sum = newDecayer(0.99999), 0
	for i := range uint32(100) {
		count, n := d.decrement(1+i*2000, 100_000)
		sum = 31*sum + count + n
	}
	assert.Equal(t, uint32(0x7e12f9d), sum)
}

func TestAClonePlaysOnAloneAndToTheSameEnd(t *testing.T) {
	s := sketch(t, Shape{K: 10, Width: 50, Depth: 3, Decay: 0.9})
	feed(s, seeded.Rand(t), 2000)
	idle, busy, before := s.Clone(), s.Clone(), s.List()
	var both sync.WaitGroup
	both.Go(func() { feed(s, seeded.Stream(t, 1), 2000) })
	both.Go(func() { feed(busy, seeded.Stream(t, 1), 2000) })
	both.Wait()
	assert.Equal(t, s.Layout(), busy.Layout())
	assert.Equal(t, s.Storage().View(0, math.MaxInt), busy.Storage().View(0, math.MaxInt))
	assert.Equal(t, before, idle.List())
	assert.NotEqual(t, before, s.List())
}

func TestCountsStopInsteadOfWrapping(t *testing.T) {
	s := sketch(t, Shape{K: 1, Width: 1, Depth: 1, Decay: 0.9})
	s.Add(nil, math.MaxUint32-1)
	s.Add(nil, 5)
	s.Add(item(1), math.MaxUint32)
	assert.EqualValues(t, math.MaxUint32, s.Count(nil))
}

func TestImpossibleShapesAreRefusedBeforeTheyAllocate(t *testing.T) {
	for shape, want := range map[Shape]error{
		{0, 8, 7, 0.9}: ErrK, {MaxK + 1, 8, 7, 0.9}: ErrK, {1, 0, 7, 0.9}: ErrWidth, {1, 8, MaxDepth + 1, 0.9}: ErrDepth,
		{1, 8, 7, 0}: ErrDecay, {1, 8, 7, math.NaN()}: ErrDecay, {1, 1 << 31, 1 << 31, 1}: ErrTooLarge,
		{MaxK, 8, 7, 1}: pagedtest.ErrRefused, {1, 1 << 30, 7, 1}: pagedtest.ErrRefused,
	} {
		_, err := New(shape, pagedtest.AdmitUpTo(1<<20))
		assert.ErrorIs(t, err, want, shape)
	}
}
