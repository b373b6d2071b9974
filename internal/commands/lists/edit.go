package lists

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/list"
)

// editList returns the list to change, or nil if there is none or the arguments are wrong.
func editList(c *command.Call, key keyspace.Key) (*list.List, error) {
	if err := c.Args.Err(); err != nil {
		return nil, err
	}
	l, _, err := keyspace.Edit[*list.List](c.Tx, key)
	return l, err
}

func lset(c *command.Call) error {
	key := c.Args.Key()
	l, err := editList(c, key)
	if err != nil {
		return err
	} else if l == nil {
		return command.ErrNoSuchKey
	}
	index, inside := parseIndex(&c.Args, l)
	element := c.Args.Bytes()
	if !inside {
		c.Args.Fail(command.Error("ERR index out of range"))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	if err := c.Tx.Reserve(len(element)); err != nil {
		return err
	}
	l.Set(index, element)
	c.Tx.Changed(key, list.Type.Event("lset"))
	c.Reply.OK()
	return nil
}

func linsert(c *command.Call) error {
	key, offset := c.Args.Key(), 0
	if c.Args.Word("AFTER") {
		offset = 1
	} else if !c.Args.Word("BEFORE") {
		return command.ErrSyntax
	}
	pivot, element := search{target: c.Args.Bytes(), limit: 1, within: math.MaxInt}, c.Args.Bytes()
	l, err := editList(c, key)
	if l == nil {
		return replyInt(c, 0, err)
	}
	if pivot.each(l, func(index int) { offset += index }) == 0 {
		c.Reply.Int(-1)
		return nil
	}
	if err := c.Tx.Reserve(len(element)); err != nil {
		return err
	}
	l.Insert(offset, element)
	c.Tx.Changed(key, list.Type.Event("linsert"))
	c.Reply.Int(l.Len())
	return nil
}

func lrem(c *command.Call) error {
	key := c.Args.Key()
	from, limit := parseDirected(&c.Args)
	l, err := editList(c, key)
	if l == nil {
		return replyInt(c, 0, err)
	}
	removed := l.Remove(from, c.Args.Bytes(), orAll(limit))
	if removed > 0 {
		shortened(c, key, l, "lrem")
	}
	c.Reply.Int(removed)
	return nil
}

func ltrim(c *command.Call) error {
	key, start, stop := c.Args.Key(), c.Args.Int(), c.Args.Int()
	l, err := editList(c, key)
	if err != nil {
		return err
	}
	if l != nil {
		skip, count := span(start, stop, l)
		if count == l.Len() {
			c.Tx.Journal() // Redis announces it all the same
		}
		l.Drop(list.Left, skip)
		l.Drop(list.Right, l.Len()-count)
		shortened(c, key, l, "ltrim")
	}
	c.Reply.OK()
	return nil
}
