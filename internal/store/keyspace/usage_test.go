package keyspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f *fixture) idle(name string) (seconds int64, err error) {
	f.run(name, func(key Key) {
		item, _ := f.tx.GetNoStats(key)
		seconds, err = f.IdleSeconds(item)
	})
	return seconds, err
}

func (f *fixture) frequency(t *testing.T, name string) (count int) {
	t.Helper()
	f.run(name, func(key Key) {
		item, _ := f.tx.GetNoStats(key)
		var err error
		count, err = f.Frequency(item)
		require.NoError(t, err)
	})
	return count
}

func TestOnlyAUseResetsTheIdleTime(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(*fixture)
		idle int64
	}{
		"a read":              {func(f *fixture) { f.get("k") }, 0},
		"a write":             {func(f *fixture) { f.set("k", "w", 0) }, 0},
		"EXISTS":              {func(f *fixture) { f.exists("k") }, 20},
		"a repacking":         {(*fixture).sweep, 20},
		"a read with NoTouch": {func(f *fixture) { f.tx.NoTouch = true; f.get("k") }, 20},
		"TOUCH with NoTouch":  {func(f *fixture) { f.tx.NoTouch = true; f.run("k", func(key Key) { f.tx.Touch(key) }) }, 0},
	} {
		f := newFixture(roomy, 1)
		f.limit(0, "allkeys-lru")
		f.setBit("k", 100_000, true)
		f.now.Add(20_000)
		c.act(f)
		idle, err := f.idle("k")
		require.NoError(t, err, name)
		assert.Equal(t, c.idle, idle, name)
	}
}

func TestAnIdleTimeThatWasNotRecordedIsAnError(t *testing.T) {
	f := newFixture(roomy, 1)
	f.set("k", "v", 0)
	for policy, want := range map[string]error{
		"noeviction": ErrUntracked, "allkeys-lru": ErrUntracked, "allkeys-lfu": ErrTracksFrequency,
	} {
		f.limit(0, policy)
		_, err := f.idle("k")
		assert.ErrorIs(t, err, want, policy)
	}
}

func TestFrequencyCountsEachCommandOnceAndDecays(t *testing.T) {
	f := newFixture(roomy, 1)
	f.set("old", "v", 0)
	f.SetEviction(0, "allkeys-lfu", 5, 0, 2)
	assert.Zero(t, f.frequency(t, "old"))
	f.set("k", "v", 0)
	assert.Equal(t, firstCount, f.frequency(t, "k"))
	f.get("k")
	f.setBit("k", 100, true)
	f.set("k", "w", 0)
	assert.Equal(t, firstCount+3, f.frequency(t, "k"))
	f.now.Add(6 * 60_000)
	assert.Equal(t, firstCount, f.frequency(t, "k"))
	for range 300 {
		f.get("k")
	}
	assert.Equal(t, countMask, f.frequency(t, "k"))
}

func TestAReadLeavesASegmentThatASnapshotSharesAlone(t *testing.T) {
	f := newFixture(roomy, 1)
	f.limit(0, "allkeys-lru")
	f.set("k", "v", 0)
	key := f.Key([]byte("k"))
	before := f.shards[0].tables[0].Find(key.Name, key.hash)
	defer f.snapshot().Close()
	f.now.Add(5000)
	f.get("k")
	assert.Same(t, &before.Bytes()[0], &f.shards[0].tables[0].Find(key.Name, key.hash).Bytes()[0])
	idle, _ := f.idle("k")
	assert.EqualValues(t, 5, idle)
}

func TestKeysCarryUsageOnlyIfThePolicyNeedsIt(t *testing.T) {
	for policy, want := range map[string]bool{"noeviction": false, "allkeys-random": false, "volatile-ttl": false, "allkeys-lrm": true} {
		f := newFixture(roomy, 1)
		f.limit(0, policy)
		f.set("k", "v", 0)
		f.run("k", func(key Key) {
			item, _ := f.tx.Get(key)
			assert.Equal(t, want, item.Usage != 0, policy)
		})
	}
}
