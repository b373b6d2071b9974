package lists

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/list"
)

func (s *side) pop(c *command.Call) error {
	key, count, counted := c.Args.Key(), 1, c.Args.More()
	if c.Args.Len() > 1 {
		return c.ArityError()
	} else if counted {
		count = c.Args.Count()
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

func (s *side) popOrWait(c *command.Call) error {
	p := elements.ParseWaitingPop(c)
	return elements.ServePop(c, &p, func(key keyspace.Key, l *list.List) {
		c.Reply.Array(2)
		c.Reply.Bulk(key.Name)
		s.take(c, key, l)
		c.Tx.Journal(s.popCommand, key.Name)
	})
}

// lmpop is BLMPOP too.
func lmpop(c *command.Call) error {
	p, from := elements.ParseMultiPop(c, parseSide)
	return elements.ServePop(c, &p, func(key keyspace.Key, l *list.List) {
		c.Reply.Array(2)
		c.Reply.Bulk(key.Name)
		from.takeMany(c, key, l, p.Count)
		c.Tx.Journal(from.popCommand, key.Name, c.Tx.Decimal(int64(p.Count)))
	})
}
