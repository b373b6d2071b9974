package keyspace

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Place is a key in a given database.
type Place struct {
	DB  int
	Key Key
}

// Taken reports whether there is a key at the place.
func (tx *Tx) Taken(at Place) (taken bool) {
	tx.inDatabase(at.DB, func() { taken = tx.Exists(at.Key) })
	return taken
}

// Copy stores the value and expiry of an existing key at another place too.
func (tx *Tx) Copy(from Key, to Place) error {
	item, _ := tx.Get(from)
	if item.Object != nil {
		// The clone shares its memory now, but a write to either would not ask for it.
		if err := tx.Reserve(item.Object.Size()); err != nil {
			return err
		}
	}
	item.Usage = 0
	tx.transfer(item, to, notify.CopyTo, func() {})
	return nil
}

// Move takes an existing key to another place, as the events verb_from and verb_to.
func (tx *Tx) Move(from Key, to Place, verb string) {
	item, _ := tx.Get(from)
	tx.transfer(item, to, notify.Event{Name: verb + "_to", Class: notify.Generic}, func() {
		tx.delete(from)
		tx.Changed(from, notify.Event{Name: verb + "_from", Class: notify.Generic})
	})
}

// Restore stores an item that comes from another server, with the usage it has.
func (tx *Tx) Restore(key Key, item Item) {
	defer func(was bool) { tx.using = was }(tx.using)
	tx.using = tx.using && item.Usage == 0
	tx.arrive(item, Place{tx.DB, key}, notify.Restore, func() {})
}

func (tx *Tx) transfer(item Item, to Place, event notify.Event, leave func()) {
	if item.Object != nil {
		item.Object = item.Object.Clone()
	}
	tx.arrive(item, to, event, leave)
}

// arrive stores item. It calls leave where Redis's events about the source come.
func (tx *Tx) arrive(item Item, to Place, event notify.Event, leave func()) {
	var oldType string
	tx.inDatabase(to.DB, func() {
		if old, found := tx.GetNoTouch(to.Key); found {
			oldType = value.TypeName(old.Object)
		}
		tx.put(to.Key, item)
		tx.Notify(to.Key, notify.New)
	})
	leave()
	tx.inDatabase(to.DB, func() {
		tx.Changed(to.Key, event)
		if oldType != "" {
			tx.notifyOverwritten(to.Key, oldType, item.Object)
		}
	})
}

func (tx *Tx) inDatabase(db int, do func()) {
	defer func(db int) { tx.DB = db }(tx.DB)
	tx.DB = db
	do()
}
