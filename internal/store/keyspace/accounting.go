package keyspace

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
)

// An edit is an object that the running command may change in place.
type edit struct {
	table  *table.Table
	object value.Object
	size   int // when last measured
}

// Settle brings the budget up to date. Unlock does so too.
func (tx *Tx) Settle() {
	tx.measureEdits()
	if tx.grown != tx.reserved {
		tx.store.Budget.Add(int64(tx.grown - tx.reserved))
	}
	tx.added += tx.grown
	tx.grown, tx.reserved = 0, 0
}

func (tx *Tx) measureEdits() {
	for i := range tx.edits {
		e := &tx.edits[i]
		invariants.Verify(e.object)
		if delta := e.object.Size() - e.size; delta != 0 {
			e.table.Resized(delta)
			e.size += delta
			tx.grown += delta
		}
	}
}

// The next three are the only ways in which one key changes.

func (tx *Tx) edit(t *table.Table, e table.Entry, key Key) (table.Entry, value.Object) {
	r := &tx.recent
	if r.editable && r.entry == e {
		tx.track(t, r.object)
		return e, r.object
	}
	before, recent := t.Size(), r.entry == e
	e = t.Edit(e, key.hash)
	tx.grown += t.Size() - before
	if p := tx.store.policy.Load(); p.tracksUsage {
		e = tx.touch(p, t, e, key.hash, true)
	}
	object := e.Object()
	if recent {
		r.entry, r.object, r.editable = e, object, true
	} else {
		r.forget() // its segment may have been copied
	}
	tx.track(t, object)
	return e, object
}

func (tx *Tx) put(key Key, item Item) table.Entry {
	t := tx.table(key)
	tx.untrack(key, item.Object)
	if p := tx.store.policy.Load(); p.rank != noEviction {
		tx.admit(p, t, key, &item)
	}
	before := t.Size()
	e := t.Put(key.Name, key.hash, item)
	if parts, ok := item.Object.(value.Expiring); ok {
		t.Schedule(e, parts.NextExpiry())
	}
	tx.grown += t.Size() - before
	invariants.Verify(t)
	tx.track(t, item.Object)
	if item.Object != nil && len(tx.shard(key.shard()).queues) > 0 {
		tx.noteArrival(key, item.Object)
	}
	return e
}

func (tx *Tx) delete(key Key) {
	t := tx.table(key)
	tx.untrack(key, nil)
	before := t.Size()
	t.Delete(key.Name, key.hash)
	tx.grown += t.Size() - before
	invariants.Verify(t)
}

// schedule asks for upkeep of an edited entry, for which its table may need room.
func (tx *Tx) schedule(t *table.Table, e table.Entry, when int64) {
	before := t.Size()
	t.Schedule(e, when)
	tx.grown += t.Size() - before
}

// maxEdits is how many objects a command can change in place at once. One that
// stores thousands of keys has finished with the earlier ones.
const maxEdits = 8

func (tx *Tx) track(t *table.Table, object value.Object) {
	if object == nil || len(tx.edits) > 0 && tx.tracks(object) {
		return
	}
	if len(tx.edits) == maxEdits {
		tx.measureEdits()
		tx.edits = slices.Delete(tx.edits, 1, 2) // the first is usually the destination
	}
	tx.edits = append(tx.edits, edit{t, object, object.Size()})
}

func (tx *Tx) tracks(object value.Object) bool {
	return slices.ContainsFunc(tx.edits, func(e edit) bool { return e.object == object })
}

// untrack prepares for the object of key to be replaced by next.
func (tx *Tx) untrack(key Key, next value.Object) {
	tx.recent.forget()
	if len(tx.edits) == 0 {
		return
	}
	tx.measureEdits()
	if old := tx.Peek(key); old != next {
		tx.edits = slices.DeleteFunc(tx.edits, func(e edit) bool { return e.object == old })
	}
}
