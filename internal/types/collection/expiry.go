package collection

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/store/table"
)

// Expired reports whether e's time is before now. At a time of zero, nothing has expired.
func (e Entry) Expired(now int64) bool { return e.Expiry != 0 && e.Expiry < now }

// NextExpiry returns a time before which no field expires, or zero if none will.
func (c *Collection) NextExpiry() int64 {
	if c.large != nil {
		return c.large.NextExpiry()
	}
	return c.packed.nextExpiry()
}

// hasExpiries is exact, whereas a large hash's NextExpiry may outlast its last expiry.
func (c *Collection) hasExpiries() bool {
	if c.large != nil {
		return c.large.tables[texts].Expiring()+c.large.tables[ids].Expiring() > 0
	}
	return c.packed.nextExpiry() != 0
}

func (p packed) nextExpiry() int64 {
	if p.form() != timedFields || len(p) == headerLen {
		return 0
	}
	first, _ := p.entry(headerLen)
	return first.Expiry
}

func (l *large) NextExpiry() int64 {
	a, b := l.tables[texts].NextExpiry(), l.tables[ids].NextExpiry()
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// SetExpiry changes the expiry of a field that exists; zero removes it.
func (c *Collection) SetExpiry(name Name, expiry int64) {
	if c.large != nil {
		which, key := locate(name, new(Digits))
		t, hash := &c.large.tables[which], table.Hash(key)
		if item := t.Find(key, hash).Item(); item.Expiry != expiry {
			item.Expiry = expiry
			t.Put(key, hash, item)
		}
		return
	}
	p := &c.packed
	p.allow(expiry)
	at, _ := p.find(name)
	e, end := p.entry(at)
	e.Expiry = expiry
	p.write(at, end, e)
	p.place(at, expiry-1) // Redis puts it ahead of its equals
}

// Live counts the entries that have not expired at the given time.
func (c *Collection) Live(now int64) int {
	live := c.Len()
	switch {
	case now == 0:
	case c.large != nil:
		live -= c.large.tables[texts].CountExpired(now) + c.large.tables[ids].CountExpired(now)
	default:
		for e := range c.packed.all {
			if !e.Expired(now) {
				break
			}
			live--
		}
	}
	return live
}

// RemoveExpired deletes fields whose time is before now, at most a few thousand of a
// large hash, and returns their names. NextExpiry tells whether there may be more.
func (c *Collection) RemoveExpired(now int64) (names [][]byte) {
	if c.large != nil {
		return c.large.removeExpired(now)
	}
	end := headerLen
	for end < len(c.packed) {
		e, next := c.packed.entry(end)
		if !e.Expired(now) {
			break
		}
		names, end = append(names, bytes.Clone(e.Name.text)), next
	}
	if len(names) > 0 {
		c.packed.splice(headerLen, end, 0)
		c.packed.addToCount(-len(names))
	}
	return names
}

func (l *large) removeExpired(now int64) (names [][]byte) {
	for which := range l.tables {
		t := &l.tables[which]
		for _, key := range t.Overdue(now, nil) {
			t.Delete(key, table.Hash(key))
			if which == ids {
				key = nameOf(which, key).Bytes(new(Digits))
			}
			names = append(names, key)
		}
	}
	return names
}
