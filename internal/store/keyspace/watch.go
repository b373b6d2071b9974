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

type watched struct {
	dbKey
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
func (l *Locker) Watch(w *Watch, key Key) bool {
	existed := l.Exists(key)
	s, id := l.shard(key.shard()), dbKey{l.DB, string(key.Name)}
	if slices.Contains(s.watchers[id], w) {
		return false
	}
	if s.watchers == nil {
		s.watchers = map[dbKey][]*Watch{}
	}
	if s.watchers[id] = append(s.watchers[id], w); len(s.watchers[id]) == 1 {
		l.store.totals.watched.Add(1)
	}
	key.Name = []byte(id.name)
	w.keys = append(w.keys, watched{id, key, existed})
	return true
}

// Unwatch empties w and reports whether none of its keys had changed or expired.
// The Tx must hold all of their shards, or no shard.
func (l *Locker) Unwatch(w *Watch) (intact bool) {
	defer func(db int) { l.DB = db }(l.DB)
	intact = true
	for _, k := range w.keys {
		l.withShard(k.key.shard(), func() {
			l.DB = k.db
			intact = l.Exists(k.key) == k.existed && intact
			watchers := l.shard(k.key.shard()).watchers
			watchers[k.dbKey] = slices.DeleteFunc(watchers[k.dbKey], func(other *Watch) bool { return other == w })
			if len(watchers[k.dbKey]) == 0 {
				delete(watchers, k.dbKey)
				l.store.totals.watched.Add(-1)
			}
		})
	}
	w.keys = nil
	return !w.touched.Swap(false) && intact
}

func (s *shard) touch(key dbKey) {
	for _, w := range s.watchers[key] {
		w.touched.Store(true)
	}
}
