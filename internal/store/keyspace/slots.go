package keyspace

import (
	"iter"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/store/table"
)

// A Store that is BySlot has one database, and keeps all the keys of a slot in one shard, which 63
// other slots share. So work on a slot reads no other shard, and none if the slot is empty.
type slotState struct {
	keys    []atomic.Int64 // by slot; empty unless the store is BySlot
	hidden  func(slot int) bool
	passing func() bool
	copying atomic.Pointer[SlotCopy]
}

func (s *Store) shardOfSlot(slot int) int { return slot & (len(s.shards) - 1) }

// ShardOfSlot returns the shard that has all the keys of a slot.
func (s *Store) ShardOfSlot(slot int) Shards { return only(s.shardOfSlot(slot)) }

// ShardsOfSlots returns the shards that have all the keys of some slots.
func (s *Store) ShardsOfSlots(slots iter.Seq[int]) (shards Shards) {
	for slot := range slots {
		shards.add(s.shardOfSlot(slot))
	}
	return shards
}

// AwaitSlots returns once the commands that are running in some slots have ended. The caller must hold no shard.
func (s *Store) AwaitSlots(slots iter.Seq[int]) {
	l := s.NewLocker()
	l.Lock(s.ShardsOfSlots(slots))
	l.Unlock()
}

// HideSlots keeps the keys of some slots out of every listing and count that clients see, because they
// are on their way in or out. It comes before the store is used.
func (s *Store) HideSlots(hidden func(slot int) bool) { s.slots.hidden = hidden }

// ProtectSlots has flushes refused while passing reports that slots are about to change owner. It comes before the store is used.
func (s *Store) ProtectSlots(passing func() bool) { s.slots.passing = passing }

// MayFlush reports whether a flush now would leave no keys behind on another node, and take none of that node's.
func (d Databases) MayFlush() bool {
	passing := d.tx.store.slots.passing
	return passing == nil || !d.tx.Leads() || !passing()
}

func (s *slotState) hides(slot int) bool { return s.hidden != nil && s.hidden(slot) }

// listed reports whether a listing shows an entry.
func (tx *Tx) listed(e table.Entry) bool {
	slots := &tx.store.slots
	return !tx.expired(e.Expiry()) && (slots.hidden == nil || !slots.hidden(hashslot.Of(e.Key())))
}

// countInSlot follows a put or a delete of key.
func (tx *Tx) countInSlot(key Key, before measure) {
	if added := int64(before.table.Len()) - before.count.Keys; tx.store.BySlot && added != 0 {
		tx.store.slots.keys[key.Slot()].Add(added)
	}
}

// CountListed is the Keys of Count, without those of hidden slots. It needs no shard.
func (d Databases) CountListed(db int) int64 {
	slots, listed, anyHidden := &d.tx.store.slots, int64(0), false
	for slot := range slots.keys {
		if keys := slots.keys[slot].Load(); keys > 0 && slots.hides(slot) {
			anyHidden = true
		} else {
			listed += keys
		}
	}
	if anyHidden {
		return listed
	}
	return d.Count(db).Keys // which never shows a part of a transaction
}

// KeysInSlot yields the names of a slot's keys. The Tx must hold ShardOfSlot.
func (d Databases) KeysInSlot(slot int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		tx, slots := d.tx, &d.tx.store.slots
		if slots.keys[slot].Load() == 0 || slots.hides(slot) {
			return
		}
		for e := range tx.shard(tx.store.shardOfSlot(slot)).tables[tx.DB].All {
			if hashslot.Of(e.Key()) == slot && !tx.expired(e.Expiry()) && !yield(e.Key()) {
				return
			}
		}
	}
}

// Occupied reports whether any of some slots has a key. It needs no shard.
func (s *Store) Occupied(wanted func(slot int) bool) bool {
	for slot := range s.slots.keys {
		if s.slots.keys[slot].Load() > 0 && wanted(slot) {
			return true
		}
	}
	return false
}

// occupiedSlots returns those of a shard's slots that are wanted and have keys, or nil if there are none.
func (s *Store) occupiedSlots(shard int, wanted func(slot int) bool) (occupied *[hashslot.Count / 64]uint64) {
	for slot := shard; slot < len(s.slots.keys); slot += len(s.shards) {
		if s.slots.keys[slot].Load() > 0 && wanted(slot) {
			if occupied == nil {
				occupied = new([hashslot.Count / 64]uint64)
			}
			occupied[slot/64] |= 1 << (slot % 64)
		}
	}
	return occupied
}

// namesInSegment is a step of a walk over the keys that some slots have in a shard, which the Tx holds.
func (tx *Tx) namesInSegment(shard int, cursor uint64, wanted func(slot int) bool) (names [][]byte, next uint64) {
	occupied := tx.store.occupiedSlots(shard, wanted)
	if occupied == nil {
		return nil, 0
	}
	next = tx.shard(shard).tables[tx.DB].ScanSegment(cursor, func(e table.Entry) {
		if slot := hashslot.Of(e.Key()); occupied[slot/64]&(1<<(slot%64)) != 0 {
			names = append(names, e.Key())
		}
	})
	return names, next
}

// DeleteSlots deletes and journals the keys of the unwanted slots, a few at a time and with no event. It
// asks about each slot again whenever it has locked its shard. The Locker must hold none.
func (l *Locker) DeleteSlots(unwanted func(slot int) bool) {
	for shard := range l.store.shards {
		for cursor, more := uint64(0), l.store.occupiedSlots(shard, unwanted) != nil; more; more = cursor != 0 {
			l.withShard(shard, func() {
				var names [][]byte
				if names, cursor = l.namesInSegment(shard, cursor, unwanted); len(names) == 0 || !l.Leads() {
					return
				}
				for _, name := range names {
					key := l.store.Key(name)
					l.delete(key)
					l.announce(key, NoEvent)
				}
				l.record(append([][]byte{[]byte("DEL")}, names...)...)
			})
		}
	}
}
