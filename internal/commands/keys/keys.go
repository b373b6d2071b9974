package keys

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
)

func del(c *command.Call) error    { return countKeys(c, c.Tx.Delete) }
func exists(c *command.Call) error { return countKeys(c, c.Tx.Exists) }
func touch(c *command.Call) error  { return countKeys(c, c.Tx.Touch) }

func countKeys(c *command.Call, counts func(keyspace.Key) bool) error {
	count := 0
	for c.Args.More() {
		if counts(c.Args.Key()) {
			count++
		}
	}
	c.Reply.Int(count)
	return nil
}

func typeOf(c *command.Call) error {
	if item, found := c.Tx.GetNoTouch(c.Args.Key()); found {
		c.Reply.Status(value.TypeName(item.Object))
	} else {
		c.Reply.Status("none")
	}
	return nil
}

func randomKey(c *command.Call) error {
	if name, found := c.Tx.Databases().RandomKey(); found {
		c.Reply.Bulk(name)
	} else {
		c.Reply.Null()
	}
	return nil
}
