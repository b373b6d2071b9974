package strs

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bulkreply"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

func get(c *command.Call) error { return replyString(c, c.Args.Key()) }

func replyString(c *command.Call, key keyspace.Key) error {
	s, found, err := c.Tx.String(key)
	if err == nil {
		replyWhole(c, s, found)
	}
	return err
}

func mget(c *command.Call) error {
	c.Reply.Array(c.Args.Len())
	for c.Args.More() {
		if replyString(c, c.Args.Key()) != nil {
			c.Reply.Null()
		}
	}
	return nil
}

func getDel(c *command.Call) error {
	key := c.Args.Key()
	c.Tx.CountRead(key)
	err := replyString(c, key)
	if err == nil {
		c.Tx.DeleteAsDel(key)
	}
	return err
}

func getEx(c *command.Call) error {
	key := c.Args.Key()
	var life lifetime
	for c.Args.More() {
		if !life.parse(&c.Args, "PERSIST") {
			return command.ErrSyntax
		}
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if !c.Tx.CountRead(key) {
		c.Reply.Null()
		return nil
	}
	s, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	deadline, err := life.deadline(c)
	if err != nil {
		return err
	}
	replyWhole(c, s, true)
	if life.timed {
		c.Tx.ExpireAt(key, deadline)
	} else if life.other {
		c.Tx.Persist(key)
	}
	return nil
}

// replyWhole writes all of s, or null if it was not found.
func replyWhole(c *command.Call, s *bitmap.Bitmap, found bool) {
	if found {
		bulkreply.Range(c, s, 0, s.Len())
	} else {
		c.Reply.Null()
	}
}
