package keyspace

import (
	"math/rand/v2"

	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Stats counts what has happened to keys.
type Stats struct {
	Hits, Misses  int64 // lookups by commands that only read
	Expired       int64
	ExpiredFields int64
	Evicted       int64
	Changes       int64
}

// Stats sums the shards' counts. Like all in this file but Scan, it needs every shard.
func (tx *Tx) Stats() (sum Stats) {
	for i := range tx.store.shards {
		s := &tx.shard(i).stats
		sum.Hits += s.Hits
		sum.Misses += s.Misses
		sum.Expired += s.Expired
		sum.ExpiredFields += s.ExpiredFields
		sum.Evicted += s.Evicted
		sum.Changes += s.Changes
	}
	return sum
}

// ResetStats zeroes every count but Changes, which says whether a save is due.
func (tx *Tx) ResetStats() {
	for i := range tx.store.shards {
		s := &tx.shard(i).stats
		*s = Stats{Changes: s.Changes}
	}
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

// CountAll returns how many keys all the databases have.
func (tx *Tx) CountAll() (total int64) {
	for db := range tx.store.Databases {
		keys, _ := tx.Count(db)
		total += int64(keys)
	}
	return total
}

// CountExpiringFields returns how many hashes of a database have a field with an expiry.
func (tx *Tx) CountExpiringFields(db int) (hashes int) {
	for i := range tx.store.shards {
		hashes += tx.shard(i).tables[db].ExpiringInParts()
	}
	return hashes
}

// AverageTTL estimates the mean milliseconds that a database's expiring keys have
// left, from one key of each shard.
func (tx *Tx) AverageTTL(db int) int64 {
	var sum, keys float64
	for i := range tx.store.shards {
		if t := &tx.shard(i).tables[db]; t.Expiring() > 0 {
			if left := t.RandomExpiring().Expiry() - tx.Now(); left > 0 {
				sum, keys = sum+float64(left)*float64(t.Expiring()), keys+float64(t.Expiring())
			}
		}
	}
	return int64(sum / max(keys, 1))
}

// RandomKey returns the name of a key in the database, or false if there is none.
func (tx *Tx) RandomKey() (name []byte, found bool) {
	// A replica cannot delete the expired keys that it draws, and they may be all.
	const replicaDraws = 100
	keys, _ := tx.Count(tx.DB)
	for draws := 1; keys > 0; draws++ {
		e := tx.tableOfNth(rand.IntN(keys)).Random()
		switch {
		case !tx.expired(e.Expiry()), !tx.Leads() && draws == replicaDraws:
			return e.Key(), true
		case tx.Leads():
			tx.expire(tx.store.Key(e.Key()))
			keys--
		}
	}
	return nil, false
}

func (tx *Tx) tableOfNth(n int) *table.Table {
	for i := 0; ; i++ {
		t := &tx.shard(i).tables[tx.DB]
		if n -= t.Len(); n < 0 {
			return t
		}
	}
}

// Swap exchanges the keys of two databases.
func (tx *Tx) Swap(a, b int) {
	tx.changed = true
	if a == b {
		return
	}
	for i := range tx.store.shards {
		s := tx.shard(i)
		for key := range s.watchers {
			if (key.db == a || key.db == b) && (tx.holds(&s.tables[a], key.name) || tx.holds(&s.tables[b], key.name)) {
				s.touch(key)
			}
		}
		s.tables[a], s.tables[b] = s.tables[b], s.tables[a]
		tx.noteSwap(s, a, b)
	}
	tx.shard(0).stats.Changes++
	tx.announceFlush()
}

func (tx *Tx) holds(t *table.Table, name string) bool {
	e := t.Find([]byte(name), table.Hash([]byte(name)))
	return e.Exists() && !tx.expired(e.Expiry())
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
			if key.db == db && tx.holds(t, key.name) {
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
