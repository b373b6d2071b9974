package keyspace

import (
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A Collection is the hash or set of a key, for the length of one command. It is
// empty if there is no such key. Only one at a time may be used to change a key.
type Collection struct {
	collection.Collection
	Key Key

	tx     *Tx
	stored value.Object // nil if there is no such key
	due    int64        // when the sweeper will come, if it is being edited
}

// Collection returns what key holds, for reading.
func (tx *Tx) Collection(key Key, kind collection.Kind) (Collection, error) {
	c := Collection{Key: key, tx: tx}
	_, _, err := c.find(kind)
	return c, err
}

// EditCollection returns what key holds, for changing. Call Save if it then does change.
func (tx *Tx) EditCollection(key Key, kind collection.Kind) (Collection, error) {
	c := Collection{Key: key, tx: tx}
	t, e, err := c.find(kind)
	if c.stored != nil {
		c.edit(t, e)
	}
	return c, err
}

func (c *Collection) find(kind collection.Kind) (*table.Table, table.Entry, error) {
	t, e, object := c.tx.find(c.Key)
	if found, ok := collection.Open(object); ok && found.Kind() == kind {
		c.Collection, c.stored = found, object
		return t, e, nil
	}
	if c.Collection = collection.New(kind); e.Exists() {
		return t, e, ErrWrongType
	}
	return t, e, nil
}

func (c *Collection) edit(t *table.Table, e table.Entry) {
	if _, own := c.tx.edit(t, e, c.Key); own != c.stored {
		c.Collection, _ = collection.Open(own)
		c.stored = own
	}
	c.due = c.NextExpiry()
}

// Save stores a change and announces it, as events of the collection's class. It creates
// the key, or deletes one left empty.
func (c *Collection) Save(event string, more ...string) {
	tx, object, due, described := c.tx, c.Object(), c.NextExpiry(), c.Kind().Type()
	if c.stored == nil {
		tx.Put(c.Key, Item{Object: object})
	} else if object != c.stored || due != c.due {
		tx.swap(c.Key, object, due)
	}
	c.stored, c.due = object, due
	tx.Changed(c.Key, described.Event(event))
	for _, event := range more {
		tx.Notify(c.Key, described.Event(event))
	}
	if c.Len() == 0 {
		c.Collection, c.stored = collection.New(c.Kind()), nil
		tx.delete(c.Key)
		tx.Notify(c.Key, notify.Del)
	}
}
