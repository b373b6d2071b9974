package hashes

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// What the expiry commands answer for each field.
const (
	noField  = -2
	noExpiry = -1
	refused  = 0
	changed  = 1
	deleted  = 2
)

// A retiming gives fields one deadline, which deletes them if it has passed.
type retiming struct {
	deadline
	any    bool
	fields [][]byte // those changed, if there is a journal
}

// apply changes a field that exists.
func (r *retiming) apply(c *command.Call, hash *keyspace.Collection, field []byte) int {
	if r.any = true; c.Tx.Journaling() {
		r.fields = append(r.fields, field)
	}
	if r.passed(c) {
		hash.Remove(collection.Text(field))
		return deleted
	}
	hash.SetExpiry(collection.Text(field), r.time)
	return changed
}

func (r *retiming) save(c *command.Call, hash *keyspace.Collection) {
	switch {
	case !r.any:
	case r.passed(c):
		hash.Save("hdel")
		journalDelete(c, hash.Key, r.fields)
	case r.time == 0:
		hash.Save("hpersist")
		journalExpiry(c, hash.Key, r.fields, 0)
	default:
		hash.Save("hexpire")
		journalExpiry(c, hash.Key, r.fields, r.time)
	}
}

func expire(unit syntax.TimeUnit) func(*command.Call) error {
	return func(c *command.Call) error {
		hash, err := c.Tx.EditCollection(c.Args.Key(), collection.Hash)
		if err != nil {
			return err
		}
		r := retiming{deadline: parseDeadline(c, unit)}
		cond, fields := parseConditionAndFields(&c.Args)
		if err := c.Args.Done(); err != nil {
			return err
		}
		r.replyEach(c, &hash, fields, refused, func(expiry int64) bool { return cond.Allows(expiry, r.time) })
		return nil
	}
}

func hpersist(c *command.Call) error {
	hash, err := c.Tx.EditCollection(c.Args.Key(), collection.Hash)
	if err != nil {
		return err
	}
	fields, err := parseOnlyFields(&c.Args)
	if err == nil {
		new(retiming).replyEach(c, &hash, fields, noExpiry, func(expiry int64) bool { return expiry != 0 })
	}
	return err
}

// replyEach applies r to the fields whose expiry allows it, and answers refusal for the others.
func (r *retiming) replyEach(c *command.Call, hash *keyspace.Collection, fields [][]byte, refusal int, allows func(expiry int64) bool) {
	hash.Expire(fields, 1)
	c.Reply.Array(len(fields))
	for _, field := range fields {
		switch _, expiry, found := hash.Field(field); {
		case !found:
			c.Reply.Int(noField)
		case !allows(expiry):
			c.Reply.Int(refusal)
		default:
			c.Reply.Int(r.apply(c, hash, field))
		}
	}
	r.save(c, hash)
}

func hgetex(c *command.Call) error {
	hash, err := c.Tx.EditCollection(c.Args.Key(), collection.Hash)
	if err != nil {
		return err
	}
	o := parseOptions(c, 1)
	if err := c.Args.Done(); err != nil {
		return err
	}
	hash.Expire(o.fields, 1)
	c.Reply.Array(len(o.fields))
	r := retiming{deadline: o.deadline}
	for _, field := range o.fields {
		if expiry, found := replyValue(c, &hash, field); found && o.hasDeadline && (r.time != 0 || expiry != 0) {
			r.apply(c, &hash, field)
		}
	}
	r.save(c, &hash)
	return nil
}

func ttl(unit syntax.TimeUnit) func(*command.Call) error {
	return func(c *command.Call) error {
		hash, err := c.Tx.Collection(c.Args.Key(), collection.Hash)
		if err != nil {
			return err
		}
		fields, err := parseOnlyFields(&c.Args)
		if err != nil {
			return err
		}
		c.Reply.Array(len(fields))
		for _, field := range fields {
			switch _, millis, found := hash.Field(field); {
			case !found:
				c.Reply.Int(noField)
			case millis == 0:
				c.Reply.Int(noExpiry)
			default:
				if !unit.Absolute {
					millis = max(millis-c.Tx.Now(), 0)
				}
				c.Reply.Int64((millis + unit.Millis - 1) / unit.Millis)
			}
		}
		return nil
	}
}
