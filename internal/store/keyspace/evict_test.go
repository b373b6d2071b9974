package keyspace

import (
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/memory"
)

func (f *fixture) limit(maxMemory int64, policy string) { f.SetEviction(maxMemory, policy, 5, 10, 1) }

func (f *fixture) evictAll(t *testing.T) {
	t.Helper()
	for f.Overfull() {
		require.True(t, f.tx.Evict())
	}
}

func (f *fixture) fill(prefix string, keys, size int, expiry int64) {
	for i := range keys {
		f.set(numbered(prefix, i), strings.Repeat("v", size), expiry)
	}
}

// share returns the fraction of a filling that is left.
func (f *fixture) share(prefix string, keys int) float64 {
	left := 0
	for i := range keys {
		if f.exists(numbered(prefix, i)) {
			left++
		}
	}
	return float64(left) / float64(keys)
}

func TestEachPolicyKeepsTheKeysThatItShould(t *testing.T) {
	// The keys "read" and "written" start like "cold"; "lasting" ones have no expiry.
	for policy, kept := range map[string]string{
		"allkeys-lru": "read written", "volatile-lru": "read written lasting",
		"allkeys-lfu": "read written", "volatile-lfu": "read written lasting",
		"allkeys-lrm": "written", "volatile-lrm": "written lasting",
		"allkeys-random": "", "volatile-random": "lasting", "volatile-ttl": "late lasting",
	} {
		// Packed keys go a part of an arena at a time, so it takes many arenas to even out.
		for size, keys := range map[int]int{20: 6000, 1000: 400} {
			f := newFixture(roomy, 4)
			f.limit(0, policy)
			groups := map[string]int64{"cold": hour, "read": hour, "written": hour, "late": 2 * hour, "lasting": -epoch}
			for group, life := range groups {
				f.fill(group, keys, size, epoch+life)
			}
			f.now.Add(5000)
			for i := range keys {
				f.get(numbered("read", i))
				f.setBit(numbered("written", i), 0, true)
			}
			f.limit(f.Budget.Data()*4/5, policy)
			f.evictAll(t)
			for group := range groups {
				if share := f.share(group, keys); strings.Contains(kept, group) {
					assert.Greater(t, share, 0.97, "%s, %d bytes, %s", policy, size, group)
				} else {
					assert.InDelta(t, 0.55, share, 0.35, "%s, %d bytes, %s", policy, size, group)
				}
			}
		}
	}
}

func TestKeysFromBeforeAPolicyGoFirstUnlessTheyAreUsed(t *testing.T) {
	for _, policies := range [][2]string{
		{"noeviction", "allkeys-lru"}, {"noeviction", "allkeys-lfu"}, {"allkeys-lru", "allkeys-lfu"}, {"allkeys-lfu", "allkeys-lru"},
	} {
		f := newFixture(roomy, 4)
		f.limit(0, policies[0])
		f.fill("idle", 4000, 20, 0)
		f.fill("used", 1000, 20, 0)
		f.limit(0, policies[1])
		for i := range 1000 {
			f.get(numbered("used", i))
		}
		f.limit(f.Budget.Data()*2/3, policies[1])
		f.evictAll(t)
		assert.Greater(t, f.share("used", 1000), 0.97, policies)
	}
}

func TestASmallExcessEvictsFewKeysAndALargeOneTakesManyCalls(t *testing.T) {
	const keys = 50_000
	f := newFixture(roomy, 4)
	f.fill("k", keys, 4, 0)
	f.limit(f.Budget.Data()+memory.SmallAllocation-1, "allkeys-random")
	f.evictAll(t)
	assert.Greater(t, f.count(), keys*99/100)

	f.limit(f.Budget.Data()/10, "allkeys-random")
	assert.True(t, f.tx.Evict())
	assert.Greater(t, f.count(), keys*95/100)
	assert.False(t, f.Full(), "eviction is making progress")
}

func TestAnEvictionIsJournalledAnnouncedAndCounted(t *testing.T) {
	f := newFixture(roomy, 4)
	f.tx.DB = 1
	f.set("k", "v", math.MaxInt64)
	f.tx.DB = 0
	f.set("lasting", "v", 0)
	f.journalled(t)
	heard := f.observe()
	f.limit(1, "volatile-ttl")
	assert.False(t, f.tx.Evict())
	assert.Equal(t, []string{"SELECT 1", "DEL k"}, f.journalled(t))
	assert.Equal(t, events{"1 evicted k"}, *heard)
	assert.EqualValues(t, 1, f.stats().Evicted)
	assert.Zero(t, f.tx.DB)
}

func TestMemoryIsFullOnlyWhileNothingCanBeEvicted(t *testing.T) {
	f := newFixture(roomy, 4)
	f.fill("k", 2, 100_000, 0)
	for _, policy := range []string{"noeviction", "volatile-lru"} {
		f.limit(150_000, policy)
		assert.False(t, f.tx.Evict(), policy)
		assert.True(t, f.Full(), policy)
	}
	f.run("k0", func(key Key) { f.tx.ExpireAt(key, epoch+hour) })
	assert.False(t, f.Full())
	assert.True(t, f.tx.Evict())
	assert.False(t, f.exists("k0"))
	assert.True(t, f.exists("k1"))
}

func (f *fixture) setLarge(size int) (err error) {
	f.run("large", func(key Key) {
		if err = f.tx.Reserve(size); err == nil {
			f.tx.PutString(key, []byte(strings.Repeat("v", size)), 0)
		}
	})
	return err
}

func TestALargeWriteSucceedsIfEvictingCanMakeRoom(t *testing.T) {
	const mib = 1 << 20
	for name, limits := range map[string]struct{ machine, maxMemory int64 }{
		"maxmemory": {roomy, 3 * mib}, "the machine": {8 * mib, 0}, "a smaller machine": {8 * mib, roomy},
	} {
		f := newFixture(limits.machine, 16)
		f.limit(limits.maxMemory, "noeviction")
		f.fill("k", 20_000, 100, 0)
		before := f.Budget.Data()
		require.ErrorIs(t, f.setLarge(2*mib), memory.ErrFull, name)
		f.limit(limits.maxMemory, "allkeys-lru")
		require.ErrorIs(t, f.setLarge(4*mib), memory.ErrFull, name)
		assert.Equal(t, before, f.Budget.Data(), name)

		require.NoError(t, f.setLarge(2*mib), name)
		assert.True(t, f.tx.Evict(), name)
		assert.Less(t, f.Budget.Data(), int64(3*mib), "%s: one call pays the loan back", name)
		assert.True(t, f.exists("large"), name)
	}
}

func TestReplayNeitherEvictsNorHeedsMaxMemory(t *testing.T) {
	f := newFixture(roomy, 4)
	f.tx.Mode = Replay
	f.limit(1, "allkeys-lru")
	require.NoError(t, f.setLarge(1<<20))
	assert.True(t, f.tx.Evict())
	assert.True(t, f.exists("large"))
}

func TestConcurrentWritersStayNearTheLimit(t *testing.T) {
	const limit = 1 << 20
	f := newFixture(roomy, 4)
	f.limit(limit, "allkeys-lfu")
	var writers sync.WaitGroup
	for _, size := range []int{4, 100, 2000} {
		writers.Go(func() {
			tx := f.NewLocker()
			for i := range 5000 {
				assert.True(t, !f.Overfull() || tx.Evict())
				setOn(tx, numbered("k", size*10_000+i), strings.Repeat("v", size), 0)
				assert.Less(t, f.Budget.Data(), int64(limit*11/10))
			}
		})
	}
	writers.Wait()
	assert.Greater(t, f.Budget.Data(), int64(limit*9/10))
}
