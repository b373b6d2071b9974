package keyspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWatchTripsOnlyWhenItsKeyChanges(t *testing.T) {
	swap := func(f *fixture) { f.runAll(func() { f.tx.Databases().Swap(0, 1) }) }
	flush := func(f *fixture) { f.runAll(func() { f.tx.Databases().Flush(0, 2) }) }
	for name, c := range map[string]struct {
		watched string
		act     func(*fixture)
		trips   bool
	}{
		"a read":                     {"live", func(f *fixture) { f.get("live") }, false},
		"a write":                    {"live", func(f *fixture) { f.set("live", "v", 0) }, true},
		"a write elsewhere":          {"live", func(f *fixture) { f.tx.DB = 1; f.set("live", "v", 0) }, false},
		"a creation":                 {"missing", func(f *fixture) { f.set("missing", "v", 0) }, true},
		"an expiry that nobody saw":  {"live", func(f *fixture) { f.now.Add(hour) }, true},
		"an expiry before the watch": {"dead", (*fixture).sweep, false},
		"an eviction":                {"live", func(f *fixture) { f.limit(1, "allkeys-random"); f.tx.Evict() }, true},
		"a flush":                    {"live", flush, true},
		"a flush of other keys":      {"missing", flush, false},
		"two swaps":                  {"live", func(f *fixture) { swap(f); swap(f) }, true},
		"a swap of other keys":       {"missing", swap, false},
	} {
		f := newFixture(roomy, 4)
		f.set("live", "v", epoch+100)
		f.set("dead", "v", epoch+1)
		f.now.Add(2)
		var w Watch
		f.run(c.watched, func(key Key) {
			assert.True(t, f.tx.Watch(&w, key))
			assert.False(t, f.tx.Watch(&w, key))
		})
		c.act(f)
		assert.Equal(t, c.trips, !f.tx.Unwatch(&w), name)
		for i := range f.shards {
			assert.Empty(t, f.shards[i].watchers, name)
		}
	}
}

func TestTransfersSendRedisEventsInOrder(t *testing.T) {
	f := newFixture(roomy, 4)
	f.set("a", "1", 0)
	f.set("b", "2", 0)
	a, b, heard := f.Key([]byte("a")), f.Key([]byte("b")), f.observe()
	f.runAll(func() {
		f.tx.Move(a, Place{0, b}, "rename")
		require.NoError(t, f.tx.Copy(b, Place{1, a}))
		f.tx.Move(b, Place{1, b}, "move")
	})
	assert.Equal(t, events{
		"0 new b", "0 rename_from a", "0 rename_to b", "0 overwritten b",
		"1 new a", "1 copy_to a",
		"1 new b", "0 move_from b", "1 move_to b",
	}, *heard)
}

func TestAtomicWritesAreJournalledTogether(t *testing.T) {
	f := newFixture(roomy, 4)
	f.runAll(func() {
		f.tx.Atomically(func() { f.get("a") })
		f.tx.Atomically(func() { f.set("a", "1", 0); f.set("b", "2", 0) })
	})
	assert.Equal(t, []string{"SELECT 0", "MULTI", "WRITE a", "WRITE b", "EXEC"}, f.journalled(t))
}
