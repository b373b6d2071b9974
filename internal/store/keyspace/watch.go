package keyspace

import (
	"slices"
	"sync/atomic"
)

// A Watch is a set of keys whose change aborts a transaction. The zero value is empty.
type Watch struct {
	keys    []watched
	touched atomic.Bool
}

type watchedKey struct {
	db   int
	name string
}

type watched struct {
	watchedKey
	key     Key
	existed bool
}

// AddShards adds the shards of the watched keys to shards.
func (w *Watch) AddShards(shards *Shards) {
	for i := range w.keys {
		shards.Add(w.keys[i].key)
	}
}

// Watch adds key to w, and reports whether it was new.
func (tx *Tx) Watch(w *Watch, key Key) bool {
	existed := tx.Exists(key)
	s, id := tx.shard(key.shard()), watchedKey{tx.DB, string(key.Name)}
	if slices.Contains(s.watchers[id], w) {
		return false
	}
	if s.watchers == nil {
		s.watchers = map[watchedKey][]*Watch{}
	}
	s.watchers[id] = append(s.watchers[id], w)
	key.Name = []byte(id.name)
	w.keys = append(w.keys, watched{id, key, existed})
	return true
}

// Unwatch empties w and reports whether none of its keys had changed or expired.
// The Tx must hold all of their shards, or no shard.
func (tx *Tx) Unwatch(w *Watch) (intact bool) {
	defer func(db int) { tx.DB = db }(tx.DB)
	intact = true
	for _, k := range w.keys {
		tx.withShard(k.key.shard(), func() {
			tx.DB = k.db
			intact = tx.Exists(k.key) == k.existed && intact
			watchers := tx.shard(k.key.shard()).watchers
			watchers[k.watchedKey] = slices.DeleteFunc(watchers[k.watchedKey], func(other *Watch) bool { return other == w })
			if len(watchers[k.watchedKey]) == 0 {
				delete(watchers, k.watchedKey)
			}
		})
	}
	w.keys = nil
	return !w.touched.Swap(false) && intact
}

func (s *shard) touch(key watchedKey) {
	for _, w := range s.watchers[key] {
		w.touched.Store(true)
	}
}
