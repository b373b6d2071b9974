package keyspace

import (
	"math/rand/v2"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Databases is the view of a Tx that works on whole databases. Unless a method says otherwise,
// it needs every shard.
type Databases struct{ tx *Tx }

// Databases returns that view of tx.
func (tx *Tx) Databases() Databases { return Databases{tx} }

// RandomKey returns the name of a key in the database, or false if there is none.
func (d Databases) RandomKey() (name []byte, found bool) {
	tx := d.tx
	// A replica cannot delete the expired keys that it draws, and they may be all.
	const replicaDraws = 100
	keys := int(d.Count(tx.DB).Keys)
	for draws := 1; keys > 0; draws++ {
		e := tx.tableOfNth(rand.IntN(keys)).Random()
		switch {
		case tx.store.slots.hides(hashslot.Of(e.Key())):
			if draws >= replicaDraws { // so may the hidden ones
				for name := range d.Keys {
					return name, true
				}
				return nil, false
			}
		case !tx.expired(e.Expiry()), !tx.Leads() && draws >= replicaDraws:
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
func (d Databases) Swap(a, b int) {
	tx := d.tx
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
		table.Exchange(&s.tables[a], &s.tables[b])
		for key, q := range s.queues {
			if key.db == a || key.db == b {
				tx.signal(q)
				q.reportKeyGone()
			}
		}
	}
	difference := d.Count(b).plus(d.Count(a), -1)
	tx.addCount(a, difference)
	tx.addCount(b, Count{}.plus(difference, -1))
	tx.pending.Changes++
	tx.announceFlush()
}

func (tx *Tx) holds(t *table.Table, name string) bool {
	e := t.Find([]byte(name), table.Hash([]byte(name)))
	return e.Exists() && !tx.expired(e.Expiry())
}

// Flush deletes every key of the databases from first up to end.
func (d Databases) Flush(first, end int) {
	tx := d.tx
	for db := first; db < end; db++ {
		tx.clear(db)
	}
	tx.changed = true
	tx.announceFlush()
}

func (tx *Tx) clear(db int) {
	tx.store.flushes.Add(1)
	for slot := range tx.store.slots.keys {
		tx.store.slots.keys[slot].Store(0)
	}
	for i := range tx.store.shards {
		s := tx.shard(i)
		t := &s.tables[db]
		for key := range s.watchers {
			if key.db == db && tx.holds(t, key.name) {
				s.touch(key)
			}
		}
		for key, q := range s.queues {
			if key.db == db {
				q.reportKeyGone()
			}
		}
		tx.pending.Changes += int64(t.Len())
		tx.grown -= t.Size()
		tx.addCount(db, Count{}.plus(countOf(t), -1))
		t.Clear()
		tx.forgetLookupsIn(t)
	}
}

// Keys yields the name of every key in the database. Names never change.
func (d Databases) Keys(yield func(name []byte) bool) {
	tx := d.tx
	for i := range tx.store.shards {
		for e := range tx.shard(i).tables[tx.DB].All {
			if tx.listed(e) && !yield(e.Key()) {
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
func (d Databases) Scan(cursor uint64, count int, visit func(name []byte, typeName string)) uint64 {
	tx := d.tx
	for shard := cursor >> 32; shard < uint64(len(tx.store.shards)); shard = cursor >> 32 {
		if count <= 0 {
			return cursor
		}
		tx.locker.withShard(int(shard), func() {
			position := tx.shard(int(shard)).tables[tx.DB].Scan(uint32(cursor), count, func(e table.Entry) {
				if count--; tx.listed(e) {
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
