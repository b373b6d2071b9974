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
		if delta := e.object.Size() - e.size; delta != 0 {
			e.table.Resized(delta)
			e.size += delta
			tx.grown += delta
			if delta > 0 {
				tx.store.cold.noteGrowth(e.object)
			}
		}
	}
}

// remeasureEdits follows changes by an assistant, which has told the tables itself.
func (tx *Tx) remeasureEdits() {
	for i := range tx.edits {
		tx.edits[i].size = tx.edits[i].object.Size()
	}
}

// A measure is what a table held before a change.
type measure struct {
	table   *table.Table
	size    int
	count   Count
	dropped uint32
}

func measureOf(t *table.Table) measure { return measure{t, t.Size(), countOf(t), t.Dropped()} }

// account follows a change to a table of the current database.
func (tx *Tx) account(before measure) {
	if before.table.Dropped() != before.dropped {
		tx.forgetLookupsIn(before.table)
	}
	tx.grown += before.table.Size() - before.size
	if len(tx.edits) == 0 { // or the table may not know an object's new size yet
		invariants.Verify(before.table)
	}
	if now := countOf(before.table); now != before.count {
		tx.addCount(tx.DB, now.plus(before.count, -1))
	}
}

// The functions from here to schedule are the only ways in which one key changes.

// editFound is edit for an entry whose object is known, which is usually the one to change.
func (tx *Tx) editFound(t *table.Table, e table.Entry, key Key, object value.Object) (table.Entry, value.Object) {
	if t.Shared() || tx.store.policy.Load().tracksUsage {
		return tx.edit(t, e, key)
	}
	tx.track(t, object)
	return e, object
}

func (tx *Tx) edit(t *table.Table, e table.Entry, key Key) (table.Entry, value.Object) {
	if t.Shared() {
		tx.forgetLookupsIn(t)
	}
	before := t.Size()
	e = t.Edit(e, key.hash)
	tx.grown += t.Size() - before
	if p := tx.store.policy.Load(); p.tracksUsage {
		e = tx.touch(p, t, e, key.hash, true)
	}
	object := e.Object()
	tx.track(t, object)
	return e, object
}

func (tx *Tx) put(key Key, item Item) table.Entry {
	t := tx.table(key)
	tx.untrack(key, item.Object)
	if p := tx.store.policy.Load(); p.rank != noEviction {
		tx.admit(p, t, key, &item)
	}
	before := measureOf(t)
	e := t.Put(key.Name, key.hash, item)
	if o := item.Object; o != nil && o.Type().Expiry != nil {
		t.Schedule(e, o.Type().Expiry.Next(o))
	} else if isPackable(o) {
		t.Schedule(e, tx.Now()+repackAfter)
		tx.noteStored(o)
	}
	tx.account(before)
	tx.countInSlot(key, before)
	tx.track(t, item.Object)
	return e
}

// swap stores what has become of an edited object, and when it is due for upkeep.
func (tx *Tx) swap(key Key, object value.Object, due int64) {
	tx.untrack(key, object)
	t, e := tx.entry(key)
	before := measureOf(t)
	t.Swap(e, object)
	t.Schedule(e, due)
	tx.account(before)
	tx.track(t, object)
}

func (tx *Tx) delete(key Key) {
	tx.untrack(key, nil)
	before := measureOf(tx.table(key))
	before.table.Delete(key.Name, key.hash)
	tx.account(before)
	tx.countInSlot(key, before)
	tx.shard(key.shard()).queueOf(tx.DB, key).reportKeyGone()
}

// schedule asks for upkeep of an edited entry, for which its table may need room.
func (tx *Tx) schedule(t *table.Table, e table.Entry, when int64) {
	if t.Reschedule(e, when) {
		return
	}
	before := measureOf(t)
	t.Schedule(e, when)
	tx.account(before)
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
	if len(tx.edits) == 0 {
		return
	}
	tx.measureEdits()
	if old := tx.table(key).FindObject(key.Name, key.hash); old != next {
		tx.edits = slices.DeleteFunc(tx.edits, func(e edit) bool { return e.object == old })
	}
}
