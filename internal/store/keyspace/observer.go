package keyspace

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// An Observer hears what happens to keys, while their shards are held.
type Observer interface {
	// Changed reports that what clients may have read of a key is out of date.
	Changed(tx *Tx, name []byte)
	// Notify reports an event.
	Notify(tx *Tx, name []byte, event notify.Event)
	// Flushed reports that a whole database has changed.
	Flushed(tx *Tx)
}

// Observe makes o hear of everything from now on. Until then, events cost nothing.
func (s *Store) Observe(o Observer) { s.observer.Store(&o) }

// NoEvent is the event of a write for which Redis, or RedisBloom, sends no notification.
var NoEvent notify.Event

// Changed announces a change to key: watchers and caches are told, and the command
// will be journalled.
func (tx *Tx) Changed(key Key, event notify.Event) {
	tx.changed = true
	tx.announce(key, event)
}

// ChangedToo is Changed for one of two keys that count as a single change, as those of a move do.
func (tx *Tx) ChangedToo(key Key, event notify.Event) {
	tx.Changed(key, event)
	tx.pending.Changes--
}

// ChangedQuietly is Changed for a change that, as in Redis, trips no WATCH, invalidates no cache and
// wakes no waiter, such as one to a stream's consumer groups.
func (tx *Tx) ChangedQuietly(key Key, event notify.Event) {
	tx.changed = true
	tx.pending.Changes++
	tx.noteChange(key)
	tx.Notify(key, event)
}

// Notify sends one more event for a change that has been announced.
func (tx *Tx) Notify(key Key, event notify.Event) {
	if o := tx.store.observer.Load(); o != nil {
		(*o).Notify(tx, key.Name, event)
	}
}

// announce is Changed for a change that is not the running command's own.
func (tx *Tx) announce(key Key, event notify.Event) {
	s := tx.shard(key.shard())
	tx.pending.Changes++
	tx.noteChange(key)
	if len(s.watchers) > 0 {
		s.touch(dbKey{tx.DB, string(key.Name)})
	}
	tx.signal(s.queueOf(tx.DB, key))
	if o := tx.store.observer.Load(); o != nil {
		(*o).Changed(tx, key.Name)
		(*o).Notify(tx, key.Name, event)
	}
}

func (tx *Tx) announceFlush() {
	if o := tx.store.observer.Load(); o != nil {
		(*o).Flushed(tx)
	}
}

// makeWay prepares for key to be given a new value. A key that has expired is deleted
// as such, not overwritten.
func (tx *Tx) makeWay(key Key, next value.Object) {
	if tx.table(key).Expiring() == 0 && tx.store.observer.Load() == nil {
		return
	}
	_, e, old := tx.find(key)
	if !e.Exists() {
		tx.Notify(key, notify.New)
		return
	}
	tx.notifyOverwritten(key, value.TypeName(old), next)
}

func (tx *Tx) notifyOverwritten(key Key, oldType string, next value.Object) {
	tx.Notify(key, notify.Overwritten)
	if oldType != value.TypeName(next) {
		tx.Notify(key, notify.TypeChanged)
	}
}
