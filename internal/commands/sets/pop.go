package sets

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
)

// journalBatch is the most members that one journalled SREM names.
const journalBatch = 1024

func spop(c *command.Call) error {
	key, counted, count := c.Args.Key(), c.Args.More(), 1
	if c.Args.Len() == 1 {
		count = c.Args.Count()
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	set, err := c.Tx.EditCollection(key, collection.Set)
	if err != nil {
		return err
	}
	switch count = min(count, set.Len()); {
	case !counted && count == 0:
		c.Reply.Null()
	case count == 0:
		c.Reply.Set(0)
	case counted && count == set.Len():
		replySet(c, &set.Collection)
		c.Tx.Notify(key, collection.SetType.Event("spop"))
		c.Tx.DeleteAsDel(key)
	default:
		if c.Tx.Journaling() { // the members that go, as the log and then a replica hold them
			if err := c.Tx.Hold(2 * count * (set.Object().Size()/set.Len() + elements.Overhead)); err != nil {
				return err
			}
		}
		if counted {
			c.Reply.Set(count)
		}
		if count > journalBatch {
			c.Tx.Atomically(func() { pop(c, &set, count) })
		} else {
			pop(c, &set, count)
		}
		set.Save("spop")
	}
	return nil
}

// pop removes count members, and writes and journals them.
func pop(c *command.Call, set *keyspace.Collection, count int) {
	var popped [][]byte
	set.Pop(count, func(name collection.Name) {
		member := name.Bytes(new(collection.Digits))
		c.Reply.Bulk(member)
		if !c.Tx.Journaling() {
			return
		}
		if len(popped) == 0 {
			popped = append(popped, []byte("SREM"), set.Key.Name)
		}
		popped = append(popped, bytes.Clone(member))
		if count--; count%journalBatch == 0 {
			c.Tx.Journal(popped...)
			popped = popped[:0]
		}
	})
}
