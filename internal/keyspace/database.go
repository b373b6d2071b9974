package keyspace

import (
	"github.com/bitloom/bitloom/internal/table"
	"github.com/bitloom/bitloom/internal/value"
)

// Stats counts what has happened to keys.
type Stats struct {
	Hits, Misses int64 // lookups by commands that only read
	Expired      int64
	Changes      int64
}

// Stats sums the shards' counts. Like all in this file but Scan, it needs every shard.
func (tx *Tx) Stats() (sum Stats) {
	for i := range tx.store.shards {
		s := &tx.shard(i).stats
		sum.Hits += s.Hits
		sum.Misses += s.Misses
		sum.Expired += s.Expired
		sum.Changes += s.Changes
	}
	return sum
}

// Count returns how many keys a database has, and how many of them have an expiry.
// Keys that have expired count until they are deleted.
func (tx *Tx) Count(db int) (keys, expiring int) {
	for i := range tx.store.shards {
		t := &tx.shard(i).tables[db]
		keys, expiring = keys+t.Len(), expiring+t.Expiring()
	}
	return keys, expiring
}

// Flush deletes every key of the databases from first up to end.
func (tx *Tx) Flush(first, end int) {
	for db := first; db < end; db++ {
		tx.clear(db)
	}
	tx.changed = true
	tx.announceFlush()
}

func (tx *Tx) clear(db int) {
	for i := range tx.store.shards {
		s := tx.shard(i)
		t := &s.tables[db]
		for key := range s.watchers {
			if name := []byte(key.name); key.db == db && t.Find(name, table.Hash(name)).Exists() {
				s.touch(key)
			}
		}
		s.stats.Changes += int64(t.Len())
		tx.grown -= t.Size()
		t.Clear()
	}
}

// Keys yields the name of every key in the database. Names never change.
func (tx *Tx) Keys(yield func(name []byte) bool) {
	for i := range tx.store.shards {
		for e := range tx.shard(i).tables[tx.DB].All {
			if !tx.expired(e.Expiry()) && !yield(e.Key()) {
				return
			}
		}
	}
}

// Scan visits about count keys from cursor, and returns the next cursor or zero.
// The Tx must hold every shard or none; with none, it locks one at a time.
//
// A cursor is a shard and a position in its table. It is below 2⁵³, so clients
// that keep it in a floating-point number lose nothing.
func (tx *Tx) Scan(cursor uint64, count int, visit func(name []byte, typeName string)) uint64 {
	for shard := cursor >> 32; shard < uint64(len(tx.store.shards)); shard = cursor >> 32 {
		if count <= 0 {
			return cursor
		}
		tx.withShard(int(shard), func() {
			position := tx.shard(int(shard)).tables[tx.DB].Scan(uint32(cursor), count, func(e table.Entry) {
				if count--; !tx.expired(e.Expiry()) {
					visit(e.Key(), value.TypeName(e.Object()))
				}
			})
			if position == 0 {
				shard++
			}
			cursor = shard<<32 | uint64(position)
		})
	}
	return 0
}
