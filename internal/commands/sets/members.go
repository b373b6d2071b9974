package sets

import (
	"bytes"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/elements"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/collection"
)

func limitsOf(c *command.Call) collection.Limits {
	s := c.Settings()
	return collection.Limits{Entries: s.SetMaxListpackEntries, Length: s.SetMaxListpackValue, Integers: s.SetMaxIntsetEntries}
}

// add counts the members that were new.
func add(c *command.Call, set *keyspace.Collection, members [][]byte) int {
	before, limits := set.Len(), limitsOf(c)
	set.Expect(len(members), collection.Text(members[0]), limits)
	for _, member := range members {
		set.Put(collection.Entry{Name: collection.Text(member)}, limits)
	}
	added := set.Len() - before
	if added > 0 {
		set.Save("sadd")
	}
	return added
}

func sadd(c *command.Call) error {
	set, err := c.Tx.EditCollection(c.Args.Key(), collection.Set)
	if err != nil {
		return err
	}
	members := c.Args.Rest()
	if err := elements.Reserve(c, members); err != nil {
		return err
	}
	c.Reply.Int(add(c, &set, members))
	return nil
}

func smove(c *command.Call) error {
	from, to, member := c.Args.Key(), c.Args.Key(), c.Args.Rest()
	source, err := c.Tx.EditCollection(from, collection.Set)
	if err != nil {
		return err
	}
	name := collection.Text(member[0])
	if source.Len() == 0 || bytes.Equal(from.Name, to.Name) {
		c.Reply.Bit(source.Has(name))
		return nil
	}
	destination, err := c.Tx.EditCollection(to, collection.Set)
	if err != nil {
		return err
	}
	moved := source.Remove(name)
	if moved {
		source.Save("srem")
		add(c, &destination, member)
	}
	c.Reply.Bit(moved)
	return nil
}

func smismember(c *command.Call) error {
	set, err := c.Tx.Collection(c.Args.Key(), collection.Set)
	if err != nil {
		return err
	}
	c.Reply.Array(c.Args.Len())
	for _, member := range c.Args.Rest() {
		c.Reply.Bit(set.Has(collection.Text(member)))
	}
	return nil
}

func smembers(c *command.Call) error {
	set, err := c.Tx.Collection(c.Args.Key(), collection.Set)
	if err == nil {
		replySet(c, &set.Collection)
	}
	return err
}

func replySet(c *command.Call, set *collection.Collection) {
	c.Reply.Set(set.Len())
	for name := range set.Names {
		elements.ReplyName(c, name)
	}
}
