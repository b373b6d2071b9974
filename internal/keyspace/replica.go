package keyspace

// Following reports whether the store is a replica's.
func (s *Store) Following() bool { return s.following.Load() }

// Follow leaves all expiry and eviction to a primary, or takes them back. It needs every shard.
func (tx *Tx) Follow(on bool) { tx.store.following.Store(on) }

// Leads reports whether tx may change data of its own accord, as expiry and eviction do.
func (tx *Tx) Leads() bool { return tx.Mode == Primary && !tx.store.Following() }

// Staging returns an empty store in which to build the successor of s's keys. It
// shares only the budget and the eviction policy.
func (s *Store) Staging() *Store {
	staged := New(Options{Databases: s.Databases, Budget: s.Budget, Shards: s.Shards, Clock: s.Clock})
	staged.policy.Store(s.policy.Load())
	return staged
}

// Replace deletes every key and takes over those of staged, which nothing else may be
// using. It needs every shard, and journals nothing.
func (tx *Tx) Replace(staged *Store) {
	for db := range tx.store.Databases {
		tx.clear(db)
	}
	for i := range tx.store.shards {
		s := tx.shard(i)
		s.tables, staged.shards[i].tables = staged.shards[i].tables, s.tables
		for key := range s.watchers {
			s.touch(key)
		}
		for db := range s.tables {
			s.stats.Changes += int64(s.tables[db].Len())
		}
	}
	tx.announceFlush()
}

// Relay sends replicas a command that changes no data, in order with the writes.
func (tx *Tx) Relay(args ...[]byte) {
	if tx.store.Backlog.Leading() {
		tx.beginAtomic()
		tx.batch.AddMessage(tx.DB, args...)
	}
}

// Unjournalled runs a handler and drops whatever form it gives Journal. It reports whether
// it changed anything, which the caller must then journal.
func (tx *Tx) Unjournalled(handler func() error) (changed bool, err error) {
	tx.muted = true
	defer func() { tx.muted = false }()
	err = handler()
	return tx.changed, err
}

// commit appends the batch to the log's journal first, so that whoever flushes that has
// written all that the backlog held before.
func (tx *Tx) commit() {
	if tx.recorded && tx.store.Journal != nil { // a message alone holds no shard
		tx.store.Journal.Append(&tx.batch)
	}
	if tx.store.Backlog.Leading() && !tx.batch.Empty() {
		tx.store.Backlog.Append(&tx.batch)
	}
	tx.batch.Reset()
	tx.recorded = false
}
