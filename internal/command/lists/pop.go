package lists

import (
	"math"
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/keyspace"
	"github.com/bitloom/bitloom/internal/list"
)

func (s *side) pop(c *command.Call) error {
	key, count, counted := c.Args.Key(), 1, c.Args.More()
	if c.Args.Len() > 1 {
		return c.ArityError()
	} else if counted {
		count = int(c.Args.IntIn(0, math.MaxInt64, command.Error("ERR value is out of range, must be positive")))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	l, found, err := keyspace.Edit[*list.List](c.Tx, key)
	switch {
	case err != nil:
		return err
	case found && counted:
		s.takeMany(c, key, l, count)
	case found:
		s.take(c, key, l)
	case counted:
		c.Reply.NullArray()
	default:
		c.Reply.Null()
	}
	return nil
}

// A keyRun is some consecutive keys, set aside while the arguments after them are parsed.
type keyRun struct {
	cursor command.Args
	names  [][]byte
}

func parseKeys(a *command.Args, count int) keyRun {
	run := keyRun{cursor: *a, names: a.All()[len(a.All())-a.Len():][:count]}
	for range count {
		a.Bytes()
	}
	return run
}

// first returns the first of the keys that exists, or a nil list.
func (r *keyRun) first(c *command.Call) (key keyspace.Key, l *list.List, err error) {
	for i := 0; i < len(r.names) && l == nil && err == nil; i++ {
		key = r.cursor.Key()
		l, _, err = keyspace.Edit[*list.List](c.Tx, key)
	}
	return key, l, err
}

func (s *side) popOrWait(c *command.Call) error {
	keys, deadline := parseKeys(&c.Args, c.Args.Len()-1), c.Args.Timeout()
	if err := c.Args.Done(); err != nil {
		return err
	}
	key, l, err := keys.first(c)
	if err != nil {
		return err
	} else if l == nil {
		return c.Block(list.TypeName, keys.names, deadline)
	}
	c.Reply.Array(2)
	c.Reply.Bulk(key.Name)
	s.take(c, key, l)
	c.Tx.Journal(s.popCommand, key.Name)
	return nil
}

var one = []byte("1")

func waits(c *command.Call) bool { return c.Command.Flags&blocking != 0 }

// lmpop is BLMPOP too, whose timeout comes first but is checked last.
func lmpop(c *command.Call) error {
	a, timeout := &c.Args, c.Args
	if waits(c) {
		a.Bytes()
	}
	numKeys := a.IntIn(1, math.MaxInt64, command.Error("ERR numkeys should be greater than 0"))
	keys, from := parseKeys(a, min(int(numKeys), a.Len())), parseSide(a)
	count, countText := 1, one
	if a.Len() > 1 && a.Word("COUNT") {
		countText = a.All()[len(a.All())-1]
		count = int(a.IntIn(1, math.MaxInt64, command.Error("ERR count should be greater than 0")))
	}
	var deadline time.Time
	if a.Fail(a.Done()); waits(c) {
		deadline = timeout.Timeout()
		a.Fail(timeout.Err())
	}
	if err := a.Err(); err != nil {
		return err
	}
	switch key, l, err := keys.first(c); {
	case err != nil:
		return err
	case l != nil:
		c.Reply.Array(2)
		c.Reply.Bulk(key.Name)
		from.takeMany(c, key, l, count)
		c.Tx.Journal(from.popCommand, key.Name, countText)
	case waits(c):
		return c.Block(list.TypeName, keys.names, deadline)
	default:
		c.Reply.NullArray()
	}
	return nil
}
