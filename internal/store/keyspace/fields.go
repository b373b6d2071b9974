package keyspace

import "github.com/bitloom/bitloom/internal/types/collection"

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
	c.tx.pending.ExpiredFields += int64(len(fields))
	c.tx.announce(c.Key, "hexpired")
	c.deleteIfEmpty()
}
