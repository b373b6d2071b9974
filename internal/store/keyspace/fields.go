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
				c.edit(c.tx.entry(c.Key))
			}
			c.Remove(name)
			expired = append(expired, args[i])
		}
	}
	if expired == nil {
		return
	}
	rest := c.Object()
	if c.Len() == 0 {
		rest = nil
	}
	c.tx.partsExpired(c.Key, collection.HashType, expired, rest)
	c.reopen()
}

// ExpireSome deletes a bounded number of the fields whose time has passed.
func (c *Collection) ExpireSome() {
	if c.Now() != 0 {
		c.tx.expireParts(c.Key)
		c.reopen()
	}
}

// reopen follows the expiry of fields, which may have replaced the object or deleted the key.
func (c *Collection) reopen() {
	c.Collection, c.stored = collection.New(collection.Hash), nil
	if _, e := c.tx.entry(c.Key); e.Exists() {
		c.stored = e.Object()
		c.Collection, _ = collection.Open(c.stored)
	}
	c.due = c.NextExpiry()
}
