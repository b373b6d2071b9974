package keyspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/store/memory"
)

func TestABusyStoreTurnsAwayAllButThoseWhoWait(t *testing.T) {
	store := New(Options{Databases: 1, Budget: memory.NewBudget(1 << 30)})
	script, other, key := store.NewLocker(), store.NewLocker(), store.Key([]byte("k"))
	require.True(t, script.LockToExtend(only(key.shard())))
	script.Put(key, Item{Bytes: []byte("half")})
	script.Settle()
	store.SetEviction(1, "allkeys-random", 5, 10, 1)

	entered, seen := make(chan bool), make(chan string)
	go func() { entered <- store.NewLocker().LockUnlessBusy(only(key.shard())) }()
	go func() {
		tx := store.NewLocker()
		tx.Lock(only(key.shard()))
		defer tx.Unlock()
		item, _ := tx.Get(key)
		seen <- string(item.Bytes)
	}()
	script.BeginBusy(assert.AnError)
	assert.False(t, <-entered)
	assert.False(t, other.TryLock(key))
	assert.False(t, other.Evict(), "eviction must not hold up SCRIPT KILL")

	script.Put(key, Item{Bytes: []byte("whole")})
	script.EndBusy(false)
	script.Unlock()
	assert.Equal(t, "whole", <-seen)
}
