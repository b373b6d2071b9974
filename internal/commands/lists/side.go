package lists

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/list"
)

// A side is an end of a list, with its names in events and in the journal.
type side struct {
	end                 list.End
	pushEvent, popEvent string
	word, popCommand    []byte
}

var (
	left  = &side{list.Left, "lpush", "lpop", []byte("LEFT"), []byte("LPOP")}
	right = &side{list.Right, "rpush", "rpop", []byte("RIGHT"), []byte("RPOP")}
)

func parseSide(a *command.Args) *side {
	if a.Word("LEFT") {
		return left
	}
	if !a.Word("RIGHT") {
		a.Fail(command.ErrSyntax)
	}
	return right
}

func (s *side) push(c *command.Call) error         { return s.pushCommand(c, true) }
func (s *side) pushIfExists(c *command.Call) error { return s.pushCommand(c, false) }

func (s *side) pushCommand(c *command.Call, create bool) error {
	key, elements := c.Args.Key(), c.Args.Rest()
	l, found, err := keyspace.Edit[*list.List](c.Tx, key)
	if !found && !create || err != nil {
		return replyInt(c, 0, err)
	}
	if err := c.Tx.Reserve(list.Cost(elements...)); err != nil {
		return err
	}
	c.Reply.Int(s.add(c, key, l, elements...).Len())
	c.Tx.Changed(key, list.Type.Event(s.pushEvent))
	return nil
}

// add pushes elements on l, the list of key, which it creates if that is nil. It announces nothing.
func (s *side) add(c *command.Call, key keyspace.Key, l *list.List, elements ...[]byte) *list.List {
	if l == nil {
		l = new(list.List)
		c.Tx.Put(key, keyspace.Item{Object: l})
	}
	l.Push(s.end, elements...)
	return l
}

// take replies with the element at this side, and removes it.
func (s *side) take(c *command.Call, key keyspace.Key, l *list.List) {
	c.Reply.Bulk(l.Peek(s.end))
	l.Drop(s.end, 1)
	shortened(c, key, l, s.popEvent)
}

// takeMany replies with an array of up to count elements, and removes them.
func (s *side) takeMany(c *command.Call, key keyspace.Key, l *list.List, count int) {
	count = min(count, l.Len())
	if replyElements(c, l, s.end, 0, count); count > 0 {
		l.Drop(s.end, count)
		shortened(c, key, l, s.popEvent)
	}
}

// shortened announces a change that may have emptied the list, and so ended the key.
func shortened(c *command.Call, key keyspace.Key, l *list.List, event string) {
	if l.Len() > 0 {
		c.Tx.Changed(key, list.Type.Event(event))
		return
	}
	c.Tx.Notify(key, list.Type.Event(event))
	c.Tx.Delete(key)
}
