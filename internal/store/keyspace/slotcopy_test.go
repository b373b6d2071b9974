package keyspace

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/store/memory"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
)

func newSlotStore() *Store {
	return New(Options{Databases: 1, BySlot: true, Shards: 2, Budget: memory.NewBudget(1 << 30)})
}

func TestAKeyRemembersItsSlotAndItsShard(t *testing.T) {
	s := newSlotStore()
	for i := range 1000 {
		name := fmt.Appendf(nil, "login:{%d}:mon", i)
		require.Equal(t, hashslot.Of(name), s.Key(name).Slot())
		require.Equal(t, hashslot.Of(name)%s.Shards, s.Key(name).shard())
	}
}

// putText deletes the key if text is empty.
func putText(s *Store, name, text string) {
	s.WithAllShards(func(tx *Tx) {
		if key := s.Key([]byte(name)); text == "" {
			tx.Delete(key)
		} else {
			tx.Put(key, Item{Bytes: []byte(text)})
			tx.Changed(key, NoEvent)
		}
	})
}

func isLowSlot(slot int) bool { return slot < hashslot.Count/2 }

func lowSlots(yield func(int) bool) {
	for slot := 0; isLowSlot(slot) && yield(slot); {
		slot++
	}
}

func TestASlotCopyEndsEqualThoughKeysChangeUnderIt(t *testing.T) {
	random, s := seeded.Rand(t), newSlotStore()
	want, got := map[string]string{}, map[string]string{}
	change := func(text string) {
		name := fmt.Sprint("sign:", random.IntN(20_000))
		if putText(s, name, text); text == "" {
			delete(want, name)
		} else if isLowSlot(hashslot.Of([]byte(name))) {
			want[name] = text
		}
	}
	for range 15_000 {
		change("first")
	}
	take := func(key Copied) error { //nolint:unparam // SlotCopy asks for this signature
		if got[string(key.Name)] = string(key.Item.Bytes); !key.Found {
			delete(got, string(key.Name))
		}
		return nil
	}
	c := s.CopySlots(lowSlots, isLowSlot)
	require.NoError(t, c.All(func(key Copied) error {
		change([]string{"", "", "again", "and much longer than it was"}[random.IntN(4)])
		return take(key)
	}))
	_, err := c.Changed(take)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	s.WithAllShards(func(tx *Tx) { tx.Databases().Flush(0, 1) })
	_, err = c.Changed(take)
	require.ErrorIs(t, err, ErrFlushed)
	c.Close()
	assert.Zero(t, s.Budget.Used())
}

func TestMovingASlotReadsOneShardAndOnlyItsOwnValues(t *testing.T) {
	s := New(Options{Databases: 1, BySlot: true, Shards: MaxShards, Budget: memory.NewBudget(1 << 30)})
	for i := range 20_000 {
		putText(s, fmt.Sprint("sign:", i), "x")
	}
	slot := hashslot.Of([]byte("sign:0"))
	isSlot, keys := func(other int) bool { return other == slot }, s.slots.keys[slot].Load()
	others := s.NewLocker()
	others.Lock(s.ShardsOfSlots(func(yield func(int) bool) {
		for next := 1; next < MaxShards && yield(slot+next); {
			next++
		}
	}))
	defer others.Unlock()

	var visited atomic.Int64
	go func() {
		c := s.CopySlots(slices.Values([]int{slot}), isSlot)
		count := int64(0)
		assert.NoError(t, c.All(func(Copied) error {
			count++
			return nil
		}))
		c.Close()
		s.NewLocker().DeleteSlots(isSlot)
		visited.Store(count)
	}()
	require.Eventually(t, func() bool { return visited.Load() > 0 }, time.Minute, time.Millisecond, "it waits for another shard")
	assert.Equal(t, keys, visited.Load())
	assert.False(t, s.Occupied(isSlot))
}

func TestHiddenSlotsAreInNoListingAndCanBeDeleted(t *testing.T) {
	s := newSlotStore()
	s.HideSlots(isLowSlot)
	for i := range 5000 {
		putText(s, fmt.Sprint("{b}", i), "x") // slot 3300
	}
	s.WithAllShards(func(tx *Tx) {
		_, found := tx.Databases().RandomKey()
		assert.False(t, found)
	})
	putText(s, "a", "x") // slot 15495
	s.WithAllShards(func(tx *Tx) {
		d, shown := tx.Databases(), [][]byte{[]byte("a")}
		var scanned [][]byte
		d.Scan(0, 10_000, func(name []byte, _ string) { scanned = append(scanned, name) })
		drawn, _ := d.RandomKey()
		assert.Equal(t, [][][]byte{shown, shown, shown}, [][][]byte{scanned, slices.Collect(d.Keys), {drawn}})
		assert.Empty(t, slices.Collect(d.KeysInSlot(3300)))
		assert.Equal(t, []int64{1, 5001}, []int64{d.CountListed(0), d.CountAll()})
	})
	l := s.NewLocker()
	l.DeleteSlots(isLowSlot)
	assert.EqualValues(t, 1, l.Databases().CountAll())
	assert.Zero(t, s.slots.keys[3300].Load())
}
