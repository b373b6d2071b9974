package cuckoo

import (
	"hash/crc32"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/paged/pagedtest"
	"github.com/bitloom/bitloom/internal/testutil/heaptest"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func mustNew(tb testing.TB, capacity int, options ...Option) *Filter {
	tb.Helper()
	f, err := New(capacity, options...)
	require.NoError(tb, err)
	return f
}

// fill adds the items from first up to end.
func fill(tb testing.TB, f *Filter, first, end int) *Filter {
	tb.Helper()
	for n := first; n < end; n++ {
		if err := f.Add(pagedtest.Item(n)); err != nil {
			require.NoError(tb, err)
		}
	}
	return f
}

// The checksums are of the CF.SCANDUMP replies of RedisBloom after the adds,
// after deleting every third item, and after CF.COMPACT.
func TestDumpsMatchRedisBloomAndLoadBack(t *testing.T) {
	for _, c := range []struct {
		filter    *Filter
		items     int
		checksums []uint32
	}{
		{mustNew(t, 1024), 9000, []uint32{0x1fa0199c, 0xe5ac9be3, 0x476cc298}},
		{mustNew(t, 64, Expansion(2)), 9000, []uint32{0xe3c8bc2b, 0xccfd1ce4, 0xf6e29bc8}},
		{mustNew(t, 60000, BucketSize(3), Kicks(7), Expansion(3)), 100000, []uint32{0x375561e0, 0xcb57ef1b, 0xe0b47ff6}},
		{mustNew(t, 100, BucketSize(1), Kicks(500), Expansion(2)), 3000, []uint32{0x579f2dc9, 0x997b6ec1, 0x9c5c7084}},
		{mustNew(t, 2000, BucketSize(255)), 9000, []uint32{0xd490d43e, 0x08cb5322, 0x31c9dda9}},
	} {
		f := pagedtest.CheckReload(t, fill(t, c.filter, 0, c.items), LoadHeader)
		checksum := func() uint32 { return crc32.ChecksumIEEE(pagedtest.Dump(f)) }
		added := checksum()
		for n := 0; n < c.items; n += 3 {
			f.Delete(pagedtest.Item(n))
		}
		deleted := checksum()
		f.Compact()
		got := []uint32{added, deleted, checksum()}
		assert.Equal(t, c.checksums, got)
	}
}

func TestNoFalseNegativesThroughGrowthKicksDeletesAndCompaction(t *testing.T) {
	for round := range uint64(24) {
		random := seeded.Stream(t, round)
		f := mustNew(t, 16<<random.IntN(4), BucketSize(1+random.IntN(5)), Kicks(1+random.IntN(30)), Expansion(int(1<<(round%3))))
		emptySize := f.Size()
		var held []int
		for step := 0; step < 3000 || len(held) > 0; step++ {
			if filling := step < 3000 && step/500%2 == 0; len(held) == 0 || random.IntN(5) > 0 == filling {
				n := random.IntN(2000)
				require.NoError(t, f.AddHash(HashOf(pagedtest.Item(n)), nil))
				held = append(held, n)
			} else {
				i := random.IntN(len(held))
				require.True(t, f.Delete(pagedtest.Item(held[i])), "round %d", round)
				held[i], held = held[len(held)-1], held[:len(held)-1]
			}
			if step%170 == 0 {
				f.Compact()
			}
			if step%100 == 0 {
				requireHolds(t, f, held)
			}
		}
		assert.Equal(t, 1, f.Tables())
		assert.Equal(t, emptySize, f.Size())
	}
}

func requireHolds(t *testing.T, f *Filter, items []int) {
	t.Helper()
	require.Equal(t, len(items), f.Len())
	copies := map[int]int{}
	for _, n := range items {
		copies[n]++
		if item := pagedtest.Item(n); !f.Contains(item) || f.Count(item) < copies[n] {
			require.Fail(t, "false negative", "item %d", n)
		}
	}
}

func TestAnAddThatFailsChangesNothing(t *testing.T) {
	for want, expansion := range map[error]int{ErrFull: 0, pagedtest.ErrRefused: 2} {
		f := mustNew(t, 64, BucketSize(3), Expansion(expansion))
		failures := 0
		for n := range 200 {
			before, size := pagedtest.Dump(f), f.Size()
			if err := f.AddHash(HashOf(pagedtest.Item(n)), pagedtest.AdmitUpTo(0)); err != nil {
				failures++
				require.ErrorIs(t, err, want)
				require.Equal(t, before, pagedtest.Dump(f))
				require.Equal(t, size, f.Size())
			}
		}
		assert.Greater(t, failures, 100)
	}
}

func TestCopiesOfOneItemCannotInflateAFilter(t *testing.T) {
	for capacity, wantTables := range map[int]int{1024: 10, 1 << 20: 5} {
		f := mustNew(t, capacity, Expansion(2))
		var err error
		for n := 0; n < 100 && err == nil; n++ {
			err = f.Add([]byte("same"))
		}
		require.ErrorIs(t, err, ErrFull)
		assert.Equal(t, wantTables, f.Tables())
		require.NoError(t, f.Add([]byte("other")))
		require.NoError(t, f.AddHash(HashOf([]byte("same")), nil), "AddHash leaves it to the caller")
	}
}

func TestAWellFilledFilterIsNotSkewed(t *testing.T) {
	f := fill(t, mustNew(t, 1<<14, Expansion(16)), 0, 20_000)
	require.Equal(t, 2, f.Tables(), "a third would be over 4 MiB")
	assert.False(t, f.Skewed())
}

func TestNewRefusesWhatItCannotMake(t *testing.T) {
	for _, option := range []Option{
		BucketSize(0), BucketSize(MaxBucketSize + 1), Kicks(0), Kicks(MaxKicks + 1), Expansion(-1), Expansion(MaxExpansion + 1),
	} {
		_, err := New(1024, option)
		require.ErrorIs(t, err, ErrParameter)
	}
	for capacity, want := range map[int]error{-1: ErrParameter, 1: ErrParameter, 1 << 30: pagedtest.ErrRefused, math.MaxInt: ErrTooLarge} {
		_, err := New(capacity, BucketSize(1), Budget(pagedtest.AdmitUpTo(1<<20)))
		assert.ErrorIs(t, err, want)
	}
}

func TestClonesKeepTheirContents(t *testing.T) {
	f := mustNew(t, 70_000, BucketSize(3), Kicks(1))
	const batch = 10_000
	pagedtest.CheckClones(t, f, func(round int) {
		fill(t, f, round*batch, (round+1)*batch)
		require.True(t, f.Delete(pagedtest.Item(round)))
		f.Compact()
	})
	assert.Greater(t, f.Tables(), 1)
	assert.Equal(t, 10*batch-10, pagedtest.Hits(f, 10, 10*batch))
}

func TestMemoryStaysCloseToTheSlots(t *testing.T) {
	assert.LessOrEqual(t, mustNew(t, 64).Size(), 64+160)

	const slots = 129 << 14
	build := func() *Filter { return fill(t, mustNew(t, slots, BucketSize(129)), 0, 2000) }
	assert.Less(t, build().Size(), slots*102/100)
	assert.InEpsilon(t, build().Size(), heaptest.HeldBy(func() any { return build() }), 0.015)

	assert.Less(t, heaptest.HeldBy(func() any { return mustNew(t, 1<<30) }), 1<<20, "before any write")
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	f := fill(t, mustNew(t, 1_000_000), 0, 1000)
	item := []byte("item")
	assert.Zero(t, heaptest.Allocations(t, 100, func() {
		f.Prefetch(HashOf(item))
		_ = f.Add(item)
		f.Contains(item)
		f.Count(item)
		f.Delete(item)
	}))
}

func BenchmarkLargeFilter(b *testing.B) {
	const items, ahead = 10_000_000, 16
	f := fill(b, mustNew(b, items), 0, items/2)
	var window [ahead]Hash
	item := make([]byte, 0, 32)
	for n := 0; b.Loop(); n++ {
		f.ContainsHash(window[n%ahead])
		window[n%ahead] = HashOf(strconv.AppendInt(item, int64(n%items), 10))
		f.Prefetch(window[n%ahead])
	}
}
