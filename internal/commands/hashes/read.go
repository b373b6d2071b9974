package hashes

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// replyValue writes a field's value or null, and returns its expiry.
func replyValue(c *command.Call, hash *keyspace.Collection, field []byte) (expiry int64, found bool) {
	value, expiry, found := hash.Field(field)
	switch {
	case !found:
		c.Reply.Null()
	case len(value) < longValue || !c.Reply.Broken():
		c.Reply.Bulk(value)
	}
	return expiry, found
}

// longValue is the length from which a value, which one command can ask for again
// and again, is not copied for a client that has been cut off.
const longValue = 1 << 10

func hget(c *command.Call) error {
	hash, err := c.Tx.Collection(c.Args.Key(), collection.Hash)
	if err != nil {
		return err
	}
	fields := c.Args.Rest()
	hash.Expire(fields, 1)
	replyValue(c, &hash, fields[0])
	return nil
}

func hmget(c *command.Call) error {
	hash, err := c.Tx.Collection(c.Args.Key(), collection.Hash)
	if err != nil {
		return err
	}
	fields := c.Args.Rest()
	hash.Expire(fields, 1)
	c.Reply.Array(len(fields))
	for _, field := range fields {
		replyValue(c, &hash, field)
	}
	return nil
}

func hstrlen(c *command.Call) error {
	hash, err := c.Tx.Collection(c.Args.Key(), collection.Hash)
	if err != nil {
		return err
	}
	fields := c.Args.Rest()
	hash.Expire(fields, 1)
	value, _, _ := hash.Field(fields[0])
	c.Reply.Int(len(value))
	return nil
}

// The parts of fields that a command lists.
const (
	names = 1 << iota
	values
)

func list(parts int) func(*command.Call) error {
	return func(c *command.Call) error {
		hash, err := c.Tx.Collection(c.Args.Key(), collection.Hash)
		if err != nil {
			return err
		}
		now := hash.Now()
		if parts == names|values {
			c.Reply.Map(hash.Live(now))
		} else {
			c.Reply.Array(hash.Live(now))
		}
		for e := range hash.All {
			if e.Expired(now) {
				continue
			}
			if parts&names != 0 {
				elements.ReplyName(c, e.Name)
			}
			if parts&values != 0 {
				c.Reply.Bulk(e.Value)
			}
		}
		return nil
	}
}

func hgetdel(c *command.Call) error {
	hash, err := c.Tx.EditCollection(c.Args.Key(), collection.Hash)
	if err != nil {
		return err
	}
	fields, err := parseOnlyFields(&c.Args)
	if err != nil {
		return err
	}
	hash.Expire(fields, 1)
	c.Reply.Array(len(fields))
	before := hash.Len()
	for _, field := range fields {
		if _, found := replyValue(c, &hash, field); found {
			hash.Remove(collection.Text(field))
		}
	}
	if hash.Len() < before {
		hash.Save("hdel")
		journalDelete(c, hash.Key, fields)
	}
	return nil
}
