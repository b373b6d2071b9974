package keyspace

import (
	"github.com/bitloom/bitloom/internal/types/str"
)

type storedLazy struct {
	value *str.Lazy
	shard *shard
}

// PutLazy is Put for a string that Unlock will compute, unless someone needs it
// sooner. Reserve its Size first. The command should run alone, so that the next
// one does not compute it under the lock.
func (tx *Tx) PutLazy(key Key, lazy *str.Lazy) {
	// The budget forgets a value once its key is replaced, yet the sources and the
	// result of an unfinished one are still in memory. So these must not pile up.
	tx.forceLazy()
	if replaced := tx.Unfinished(key); replaced != nil {
		replaced.Force()
	}
	tx.makeWay(key, lazy)
	tx.schedule(tx.table(key), tx.put(key, Item{Object: lazy}), tx.Now())
	s := tx.shard(key.shard())
	s.computing.Add(1)
	tx.lazy = storedLazy{lazy, s}
}

func (tx *Tx) forceLazy() {
	if stored := tx.lazy; stored.value != nil {
		tx.lazy = storedLazy{}
		defer stored.shard.computing.Add(-1)
		stored.value.Force()
	}
}

// Unfinished returns the value of key if that is still being computed. It is
// kinder to others to Unlock and wait for it than to use the key now.
func (tx *Tx) Unfinished(key Key) *str.Lazy {
	if tx.store.shards[key.shard()].computing.Load() == 0 {
		return nil
	}
	return tx.unfinished(key)
}

func (tx *Tx) unfinished(key Key) *str.Lazy {
	if e := tx.table(key).Find(key.Name, key.hash); e.Exists() {
		if lazy, ok := e.Object().(*str.Lazy); ok && !lazy.Done() {
			return lazy
		}
	}
	return nil
}
