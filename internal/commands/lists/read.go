package lists

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/list"
)

// none is what a missing key reads as. It never changes.
var none = new(list.List)

func readList(c *command.Call, key keyspace.Key) (*list.List, error) {
	if err := c.Args.Err(); err != nil {
		return none, err
	}
	l, found, err := keyspace.Read[*list.List](c.Tx, key)
	if !found {
		l = none
	}
	return l, err
}

func llen(c *command.Call) error {
	l, err := readList(c, c.Args.Key())
	return replyInt(c, l.Len(), err)
}

// parseIndex reads an index that may count from the tail, and reports whether l has it.
func parseIndex(a *command.Args, l *list.List) (index int, inside bool) {
	if index = int(a.Int()); index < 0 {
		index += l.Len()
	}
	return index, index >= 0 && index < l.Len()
}

func lindex(c *command.Call) error {
	l, err := readList(c, c.Args.Key())
	if err != nil {
		return err
	}
	switch index, inside := parseIndex(&c.Args, l); {
	case l != none && c.Args.Err() != nil:
		return c.Args.Err()
	case inside:
		c.Reply.Bulk(l.At(index))
	default:
		c.Reply.Null()
	}
	return nil
}

// span resolves inclusive indexes, of which negative ones count from the tail.
func span(start, stop int64, l *list.List) (skip, count int) {
	if stop < -int64(l.Len()) {
		return 0, 0
	}
	from, to := syntax.ClampedSpan(start, stop, int64(l.Len()))
	return int(from), int(to - from)
}

func lrange(c *command.Call) error {
	key, start, stop := c.Args.Key(), c.Args.Int(), c.Args.Int()
	l, err := readList(c, key)
	if err != nil {
		return err
	}
	skip, count := span(start, stop, l)
	replyElements(c, l, list.Left, skip, count)
	return nil
}

func replyElements(c *command.Call, l *list.List, from list.End, skip, count int) {
	const checkEvery = 256
	c.Reply.Array(count)
	l.Walk(from, skip, count, func(element []byte) bool {
		c.Reply.Bulk(element)
		count--
		return count%checkEvery != checkEvery-1 && len(element) < checkEvery || !c.Reply.Broken()
	})
}

// replyInt replies with n, unless there is an error to return.
func replyInt(c *command.Call, n int, err error) error {
	if err == nil {
		c.Reply.Int(n)
	}
	return err
}
