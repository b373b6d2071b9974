package keyspace

import "github.com/bitloom/bitloom/internal/store/table"

// Following reports whether the store is a replica's.
func (s *Store) Following() bool { return s.following.Load() }

// Follow leaves all expiry and eviction to a primary, or takes them back. It needs every shard.
func (d Databases) Follow(on bool) { d.tx.store.following.Store(on) }

// Leads reports whether tx may change data of its own accord, as expiry and eviction do.
func (tx *Tx) Leads() bool { return tx.Mode == Primary && !tx.store.Following() }

// Staging returns an empty store in which to build the successor of s's keys. It
// shares only the budget, the eviction policy and the cold tier.
func (s *Store) Staging() *Store {
	staged := New(Options{Databases: s.Databases, Budget: s.Budget, Shards: s.Shards, BySlot: s.BySlot, Clock: s.Clock})
	staged.policy.Store(s.policy.Load())
	staged.cold = s.cold
	return staged
}

// Replace deletes every key and library, and takes over those of staged, which nothing else may be
// using. It needs every shard, and journals nothing.
func (d Databases) Replace(staged *Store) {
	tx := d.tx
	for db := range tx.store.Databases {
		tx.clear(db)
	}
	for i := range tx.store.shards {
		s := tx.shard(i)
		for key := range s.watchers {
			s.touch(key)
		}
		for db := range s.tables {
			table.Exchange(&s.tables[db], &staged.shards[i].tables[db])
			tx.pending.Changes += int64(s.tables[db].Len())
			tx.addCount(db, countOf(&s.tables[db]))
		}
	}
	for slot := range tx.store.slots.keys {
		tx.store.slots.keys[slot].Store(staged.slots.keys[slot].Load())
	}
	tx.grown -= tx.store.libraries.Stats().Bytes
	tx.store.libraries.Take(&staged.libraries)
	tx.store.damaged.Store(false)
	tx.announceFlush()
}
