package keyspace

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/collection"
	"github.com/bitloom/bitloom/internal/table"
	"github.com/bitloom/bitloom/internal/value"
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

func (c *Collection) entry() (*table.Table, table.Entry) {
	t := c.tx.table(c.Key)
	return t, t.Find(c.Key.Name, c.Key.hash)
}

func (c *Collection) edit(t *table.Table, e table.Entry) {
	if _, own := c.tx.edit(t, e, c.Key); own != c.stored {
		c.Collection, _ = collection.Open(own)
		c.stored = own
	}
	c.due = c.NextExpiry()
}

// Save stores a change and announces it. It creates the key, or deletes one left empty.
func (c *Collection) Save(event string, more ...string) {
	c.store()
	c.tx.Changed(c.Key, event)
	for _, event := range more {
		c.tx.Notify(c.Key, event)
	}
	c.deleteIfEmpty()
}

func (c *Collection) store() {
	tx, object, due := c.tx, value.Object(c.Object()), c.NextExpiry()
	switch {
	case c.stored == nil:
		tx.Put(c.Key, Item{Object: object})
	case object != c.stored || due != c.due:
		tx.untrack(c.Key, object)
		t, e := c.entry()
		before := t.Size()
		t.Swap(e, object)
		t.Schedule(e, due)
		tx.grown += t.Size() - before
		tx.track(t, object)
	}
	c.stored, c.due = object, due
}

func (c *Collection) deleteIfEmpty() {
	if c.Len() == 0 {
		c.Collection, c.stored = collection.New(c.Kind()), nil
		c.tx.delete(c.Key)
		c.tx.Notify(c.Key, "del")
	}
}

// Now returns the time by which to judge whether fields have expired. It is zero if none has.
func (c *Collection) Now() int64 {
	if c.tx.expired(c.NextExpiry()) {
		return c.tx.Now()
	}
	return 0
}

// Field returns the value and expiry of a field that has not expired.
func (c *Collection) Field(name []byte) (value []byte, expiry int64, found bool) {
	if value, expiry, found = c.Find(collection.Text(name)); c.tx.expired(expiry) {
		return nil, 0, false
	}
	return value, expiry, found
}

// Expire deletes those of the fields whose time has passed. They are every step-th
// argument. A command calls it first, so that its journal entry meets no such field.
func (c *Collection) Expire(args [][]byte, step int) {
	if c.Now() == 0 || !c.tx.Leads() {
		return
	}
	var expired [][]byte
	for i := 0; i < len(args); i += step {
		name := collection.Text(args[i])
		if _, expiry, _ := c.Find(name); c.tx.expired(expiry) {
			if expired == nil {
				c.edit(c.entry())
			}
			c.Remove(name)
			expired = append(expired, args[i])
		}
	}
	if expired != nil {
		c.saveExpiry(expired)
	}
}

// ExpireSome deletes a bounded number of the fields whose time has passed, and counts them.
func (c *Collection) ExpireSome() int {
	if c.Now() == 0 || !c.tx.Leads() {
		return 0
	}
	c.edit(c.entry())
	expired := c.RemoveExpired(c.tx.Now())
	if len(expired) == 0 {
		c.store() // the next expiry is later than it seemed
	} else {
		c.saveExpiry(expired)
	}
	return len(expired)
}

func (c *Collection) saveExpiry(fields [][]byte) {
	c.store()
	if c.tx.Journaling() {
		c.tx.record(append([][]byte{[]byte("HDEL"), c.Key.Name}, fields...)...)
	}
	c.tx.shard(c.Key.shard()).stats.ExpiredFields += int64(len(fields))
	c.tx.announce(c.Key, "hexpired")
	c.deleteIfEmpty()
}

// Decimal spells n in bytes that are valid until the next call of a method of tx.
func (tx *Tx) Decimal(n int64) []byte {
	tx.scratch = strconv.AppendInt(tx.scratch[:0], n, 10)
	return tx.scratch
}
