package keyspace

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachModeTreatsAnExpiredKeyItsOwnWay(t *testing.T) {
	for mode, want := range map[Mode]struct {
		seen    bool
		left    int
		journal []string
	}{
		Primary: {false, 0, []string{"DEL k"}},
		Frozen:  {false, 1, nil},
		Replay:  {true, 1, nil},
	} {
		f := newFixture(roomy, 4)
		f.set("k", "v", epoch+10)
		f.journalled(t)
		f.tx.Mode = mode
		f.now.Add(10)
		assert.True(t, f.exists("k"), "a key lives through its last millisecond")
		f.now.Add(1)
		assert.Equal(t, want.seen, f.exists("k"), mode)
		f.sweep()
		assert.Equal(t, want.left, f.count(), mode)
		assert.Equal(t, want.journal, f.journalled(t), mode)
	}
}

func TestTheClockStandsStillUntilUnlock(t *testing.T) {
	f := newFixture(roomy, 4)
	f.set("k", "v", epoch+10)
	f.runAll(func() {
		assert.True(t, f.exists("k"))
		f.now.Add(hour)
		assert.True(t, f.exists("k"))
	})
	assert.False(t, f.exists("k"))
}

func TestSweepingDeletesExactlyTheExpiredKeys(t *testing.T) {
	const keys = 9000
	f := newFixture(roomy, 2)
	for i := range keys {
		f.set(numbered("k", i), "value", []int64{0, epoch + 10, epoch + hour}[i%3])
	}
	for left := keys; left > keys/3; left -= keys / 3 {
		f.now.Add(hour * 3 / 4)
		f.sweep()
		assert.Equal(t, left-keys/3, f.count())
		assert.EqualValues(t, keys-f.count(), f.stats().Expired)
	}
}

func TestWritingOverAnExpiredKeyAnnouncesItsExpiryFirst(t *testing.T) {
	f := newFixture(roomy, 4)
	f.set("k", "v", epoch+10)
	heard := f.observe()
	f.now.Add(hour)
	f.set("k", "w", 0)
	assert.Equal(t, events{"0 expired k", "0 new k", "0 set k"}, *heard)
}

func TestAQuietBitmapIsRepacked(t *testing.T) {
	f := newFixture(roomy, 4)
	for _, on := range []bool{true, false} {
		for i := range uint32(40_000) {
			f.setBit("b", i*7, on || i%1000 == 0)
		}
	}
	f.runAll(func() { f.tx.Move(f.Key([]byte("b")), Place{0, f.Key([]byte("renamed"))}, "rename") })
	content, dense := f.get("renamed"), f.Budget.Data()
	f.now.Add(repackAfter - 1)
	f.sweep()
	assert.Equal(t, dense, f.Budget.Data())
	f.now.Add(2)
	f.sweep()
	assert.Less(t, f.Budget.Data(), dense/2)
	assert.Equal(t, content, f.get("renamed"))
}

func TestABitmapThatWasSetWholeIsRepackedOnceWritesStop(t *testing.T) {
	f := newFixture(roomy, 4)
	content := strings.Repeat("\x00\x00\x00\x10", 1<<18)
	f.set("b", content, 0)
	hot := f.Budget.Data()
	for range 3 {
		f.now.Add(repackAfter - 1)
		f.setBit("b", 27, true)
		f.sweep()
		assert.Equal(t, hot, f.Budget.Data())
	}
	f.set("c", content, 0)
	f.now.Add(repackAfter + 1)
	f.sweep()
	assert.Less(t, f.Budget.Data(), hot)
	assert.Equal(t, content, f.get("b"))
}

func TestAverageTTLIsCloseToTheMean(t *testing.T) {
	f := newFixture(roomy, MaxShards)
	for i := range 4000 {
		f.set(numbered("k", i), "v", int64(i%2)*(epoch+hour+int64(i)*hour/4000))
	}
	f.runAll(func() {
		assert.InEpsilon(t, 1.5*hour, f.tx.Databases().AverageTTL(0), 0.1)
		assert.Zero(t, f.tx.Databases().AverageTTL(1))
	})
}

func TestRandomKeyFindsEveryLiveKeyAndNoExpiredOne(t *testing.T) {
	f := newFixture(roomy, 4)
	for i := range 100 {
		f.set(numbered("dead", i), "v", epoch+10)
		f.set(numbered("live", i%3), "v", epoch+hour)
	}
	f.now.Add(11)
	seen := map[string]bool{}
	f.runAll(func() {
		for range 300 {
			name, _ := f.tx.Databases().RandomKey()
			seen[string(name)] = true
		}
	})
	assert.Equal(t, map[string]bool{"live0": true, "live1": true, "live2": true}, seen)

	f.now.Add(hour)
	for _, mode := range []Mode{Frozen, Primary} {
		f.tx.Mode = mode
		f.runAll(func() {
			_, found := f.tx.Databases().RandomKey()
			assert.Equal(t, mode == Frozen, found, "a replica gives up looking, as Redis does")
		})
	}
}

func TestResetStatsKeepsTheCountOfChanges(t *testing.T) {
	f := newFixture(roomy, 4)
	f.set("k", "v", epoch+10)
	f.run("k", func(key Key) { f.tx.CountRead(key) })
	f.now.Add(hour)
	f.run("k", func(key Key) { f.tx.CountRead(key) })
	assert.Equal(t, Stats{Hits: 1, Misses: 1, Expired: 1, Changes: 2}, f.stats())
	f.runAll(f.tx.Databases().ResetStats)
	assert.Equal(t, Stats{Changes: 2}, f.stats())
}

func TestAWriteThatChangesNothingStillCountsAsAnEdit(t *testing.T) {
	f := newFixture(roomy, 4)
	f.setBit("today", 1<<20, true)
	want := f.stats()
	want.Edits++
	f.run("today", func(key Key) { _, _, _ = f.tx.EditBitmap(key, 1) })
	assert.Equal(t, want, f.stats())
}
