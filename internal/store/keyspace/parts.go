package keyspace

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// expireParts deletes a bounded number of the parts of key's value whose time has passed, and counts them.
func (tx *Tx) expireParts(key Key) int {
	t, e := tx.entry(key)
	described := e.Object().Type()
	if !tx.Leads() && described.Expiry.Command != "" || !tx.expired(described.Expiry.Next(e.Object())) {
		return 0
	}
	_, own := tx.edit(t, e, key)
	names, rest := described.Expiry.Remove(own, tx.Now())
	tx.partsExpired(key, described, names, rest)
	return len(names)
}

// partsExpired stores, journals and announces the result of an Expiry's Remove.
func (tx *Tx) partsExpired(key Key, t *value.Type, names [][]byte, rest value.Object) {
	if rest != nil {
		tx.swap(key, rest, t.Expiry.Next(rest))
	}
	if len(names) > 0 {
		if tx.Journaling() {
			tx.record(append([][]byte{[]byte(t.Expiry.Command), key.Name}, names...)...)
		}
		tx.pending.ExpiredFields += int64(len(names))
		tx.announce(key, t.Event(t.Expiry.Event))
	}
	if rest == nil {
		tx.delete(key)
		tx.Notify(key, notify.Del)
	}
}

// ScheduleParts asks for upkeep when the next part of key's value expires, if there still is such a key.
func (tx *Tx) ScheduleParts(key Key) {
	t, e := tx.entry(key)
	if !e.Exists() {
		return
	}
	if due := e.Object().Type().Expiry.Next(e.Object()); due != 0 {
		if !tx.Leads() {
			due = max(due, tx.Now()+replicaRecheck)
		}
		tx.schedule(t, e, due)
	}
}
