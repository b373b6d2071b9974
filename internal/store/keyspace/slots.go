package keyspace

import (
	"iter"

	"github.com/bitloom/bitloom/internal/base/hashslot"
)

// ShardOfSlot returns the shard that has all the keys of a slot, in a Store that is BySlot.
func (s *Store) ShardOfSlot(slot int) Shards { return only(slot & (len(s.shards) - 1)) }

// KeysInSlot yields the names of a slot's keys. The Tx must hold ShardOfSlot, which it shares
// with 63 other slots, and reads no other shard.
func (d Databases) KeysInSlot(slot int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		tx := d.tx
		for e := range tx.shard(slot & (len(tx.store.shards) - 1)).tables[tx.DB].All {
			if hashslot.Of(e.Key()) == slot && !tx.expired(e.Expiry()) && !yield(e.Key()) {
				return
			}
		}
	}
}
