package lists

import (
	"time"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/commands/syntax"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/list"
)

var lmoveCommand = []byte("LMOVE")

func lmove(c *command.Call) error {
	return move(c, c.Args.Key(), c.Args.Key(), parseSide(&c.Args), parseSide(&c.Args))
}

func rpoplpush(c *command.Call) error { return move(c, c.Args.Key(), c.Args.Key(), right, left) }

func move(c *command.Call, source, destination keyspace.Key, from, to *side) error {
	var timeout time.Duration
	if elements.Blocks(c) {
		timeout = syntax.Timeout(&c.Args)
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	l, found, err := keyspace.Edit[*list.List](c.Tx, source)
	switch {
	case err != nil:
		return err
	case !found && elements.Blocks(c) && c.MayBlock():
		return command.Block[*list.List](c, []keyspace.Key{source}, timeout)
	case !found:
		c.Reply.Null()
		return nil
	}
	target, _, err := keyspace.Edit[*list.List](c.Tx, destination)
	if err != nil {
		return err
	}
	element := l.Peek(from.end)
	if err := c.Tx.Reserve(len(element)); err != nil {
		return err
	}
	c.Reply.Bulk(element)
	if target == l {
		var room [256]byte
		moved := append(room[:0], element...)
		l.Drop(from.end, 1)
		to.add(c, destination, l, moved)
	} else {
		to.add(c, destination, target, element)
		l.Drop(from.end, 1)
	}
	c.Tx.ChangedToo(destination, list.Type.Event(to.pushEvent))
	shortened(c, source, l, from.popEvent)
	if elements.Blocks(c) {
		c.Tx.Journal(lmoveCommand, source.Name, destination.Name, from.word, to.word)
	}
	return nil
}
