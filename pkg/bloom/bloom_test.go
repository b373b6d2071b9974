package bloom

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
)

func mustNew(tb testing.TB, capacity int, errorRate float64, options ...Option) *Filter {
	tb.Helper()
	f, err := New(capacity, errorRate, options...)
	require.NoError(tb, err)
	return f
}

// fill adds the items from first up to end.
func fill(tb testing.TB, f *Filter, first, end int) *Filter {
	tb.Helper()
	for n := first; n < end; n++ {
		if _, err := f.Add(pagedtest.Item(n)); err != nil {
			require.NoError(tb, err)
		}
	}
	return f
}

// The checksums are of the BF.SCANDUMP replies of RedisBloom after the same adds.
func TestDumpsMatchRedisBloomAndLoadBack(t *testing.T) {
	for _, c := range []struct {
		filter   *Filter
		items    int
		checksum uint32
	}{
		{mustNew(t, 100, 0.01), 5000, 0xa61eefe4},
		{mustNew(t, 50000, 0.001, NonScaling()), 20000, 0x5d41b62c},
		{mustNew(t, 7, 0.9, Expansion(1)), 300, 0x3c4dab44},
		{mustNew(t, 1000, 1e-9, Expansion(5)), 9000, 0x1fad0d55},
		{mustNew(t, 500, 0.03, Expansion(0)), 400, 0x0ce6c9f1},
	} {
		f := fill(t, c.filter, 0, c.items)
		assert.Equal(t, c.checksum, crc32.ChecksumIEEE(pagedtest.Dump(f)))
		assert.Equal(t, c.items, pagedtest.Hits(pagedtest.CheckReload(t, f, LoadHeader), 0, c.items))
	}
}

func TestNoFalseNegativesAndFalsePositivesWithinTheRate(t *testing.T) {
	const items = 20_000
	for _, c := range []struct {
		name     string
		capacity int
		option   Option
		slack    float64
	}{
		{"at capacity", items, Expansion(2), 1},
		{"grown to four links", items / 15, Expansion(2), 1},
		{"grown by equal links", items / 3, Expansion(1), 1},
		{"non-scaling and nearly full", items * 21 / 20, NonScaling(), 1},
		// It is sized to reach the rate exactly, so a sample falls on either side.
		{"non-scaling and full", items, NonScaling(), 1.15},
	} {
		for _, rate := range []float64{0.25, 0.05, 0.01, 0.002} {
			t.Run(fmt.Sprint(c.name, " at ", rate), func(t *testing.T) {
				f := fill(t, mustNew(t, c.capacity, rate, c.option), 0, items)
				require.Equal(t, items, pagedtest.Hits(f, 0, items))
				trials := max(items, int(1000/rate))
				measured := float64(pagedtest.Hits(f, items, items+trials)) / float64(trials)
				assert.Less(t, measured, rate*c.slack)
				assert.Greater(t, measured, rate/4, "the filter is larger than it need be")
			})
		}
	}
}

func TestAnAddThatFailsChangesNothing(t *testing.T) {
	for want, f := range map[error]*Filter{
		ErrFull:              mustNew(t, 10, 1e-6, NonScaling()),
		ErrTooLarge:          mustNew(t, 10, 2*math.SmallestNonzeroFloat64),
		pagedtest.ErrRefused: mustNew(t, 10, 1e-6),
	} {
		fill(t, f, 0, 10)
		before, size := pagedtest.Dump(f), f.Size()
		_, err := f.AddHash(HashOf([]byte("new")), pagedtest.AdmitUpTo(0))
		require.ErrorIs(t, err, want)
		added, err := f.AddHash(HashOf(pagedtest.Item(3)), pagedtest.AdmitUpTo(0))
		require.NoError(t, err, "a known item needs no room")
		assert.False(t, added)
		assert.Equal(t, before, pagedtest.Dump(f))
		assert.Equal(t, size, f.Size())
	}
}

func TestGrowthAsksForWhatItAddsToTheSize(t *testing.T) {
	admitted := filterSize
	admit := func(bytes int) error { admitted += bytes; return nil }
	f := mustNew(t, 10, 0.01, Budget(admit))
	for n := range 1000 {
		_, err := f.AddHash(HashOf(pagedtest.Item(n)), admit)
		require.NoError(t, err)
	}
	assert.Len(t, f.Links(), 7)
	assert.Equal(t, admitted, f.Size())
}

func TestNewRefusesWhatItCannotMake(t *testing.T) {
	for _, c := range []struct {
		capacity int
		rate     float64
		option   Option
		want     error
	}{
		{0, 0.01, NonScaling(), ErrParameter},
		{1, 0, NonScaling(), ErrParameter},
		{1, 1, NonScaling(), ErrParameter},
		{1, math.NaN(), NonScaling(), ErrParameter},
		{1, 0.01, Expansion(-1), ErrParameter},
		{1, 0.01, Expansion(MaxExpansion + 1), ErrParameter},
		{1, math.SmallestNonzeroFloat64, Expansion(2), ErrTooLarge},
		{maxCapacity, 0.01, NonScaling(), ErrTooLarge},
		{math.MaxInt, 0.01, NonScaling(), ErrTooLarge},
		{1 << 30, 0.01, Budget(pagedtest.AdmitUpTo(1 << 30)), pagedtest.ErrRefused},
	} {
		_, err := New(c.capacity, c.rate, c.option)
		assert.ErrorIs(t, err, c.want, "%v", c)
	}
}

func TestClonesKeepTheirContents(t *testing.T) {
	f := mustNew(t, 1000, 1e-100) // several pages with few items
	pagedtest.CheckClones(t, f, func(round int) { fill(t, f, round*400, round*400+400) })
	assert.Equal(t, 4000, pagedtest.Hits(f, 0, 4000))
}

func TestMemoryStaysCloseToTheBits(t *testing.T) {
	assert.LessOrEqual(t, mustNew(t, 100, 0.01).Size(), 144+200)

	large := mustNew(t, 1_000_000, 0.01)
	assert.Less(t, large.Size(), large.Links()[0].Bits/8*102/100)
	held := heaptest.HeldBy(func() any { return fill(t, mustNew(t, 1_000_000, 0.01), 0, 1000) })
	assert.InEpsilon(t, large.Size(), held, 0.015)

	assert.Less(t, heaptest.HeldBy(func() any { return mustNew(t, 1<<30, 0.01) }), 1<<20, "before any write")
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	f := fill(t, mustNew(t, 1_000_000, 0.01), 0, 1000)
	item := []byte("item 0")
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		item[5]++
		f.Prefetch(HashOf(item))
		_, _ = f.Add(item)
		f.Contains(item)
	}))
}

func TestRoundedLogIsTheNearestFloat(t *testing.T) {
	// Constant arithmetic is exact until it is rounded, once, to float64.
	for exponent, want := range map[int]float64{-2: -2 * math.Ln2, -77: -77 * math.Ln2, -1074: -1074 * math.Ln2} {
		assert.Equal(t, math.Float64bits(want), math.Float64bits(roundedLog(math.Ldexp(1, exponent))))
	}
	assert.Equal(t, "-4.605170185988091", fmt.Sprint(roundedLog(0.01)))
	for x := 0.25; x > 1e-300; x *= 0.77 {
		require.InEpsilon(t, math.Log(x), roundedLog(x), 0x1p-52)
	}
}

func BenchmarkLargeFilter(b *testing.B) {
	const items, ahead = 10_000_000, 16
	f := fill(b, mustNew(b, items, 0.01), 0, items/2)
	run := func(name string, operate func(Hash)) {
		b.Run(name, func(b *testing.B) {
			var window [ahead]Hash
			item := make([]byte, 0, 32)
			for n := 0; b.Loop(); n++ {
				operate(window[n%ahead])
				window[n%ahead] = HashOf(strconv.AppendInt(item, int64(n%items), 10))
				f.Prefetch(window[n%ahead])
			}
		})
	}
	run("contains", func(h Hash) { f.ContainsHash(h) })
	run("add", func(h Hash) { _, _ = f.AddHash(h, nil) })
}

func TestABadParameterIsNamed(t *testing.T) {
	_, err := New(100, 2)
	require.EqualError(t, err, "bloom: parameter out of range: error rate 2 is not between 0 and 1")
}
