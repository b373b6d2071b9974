// Package elements holds what the commands of hashes, sets, lists and sorted sets have in common.
package elements

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/types/collection"
	"github.com/bitloom/bitloom/internal/types/value"
)

// Overhead is about the most memory that an entry takes besides its bytes.
const Overhead = 16

// Prefetch returns the hook of a command that looks up the argument at an index,
// which counts from the end if it is negative.
func Prefetch(index int) func(value.Object, [][]byte) command.Hint {
	if index < 0 {
		return func(object value.Object, args [][]byte) (none command.Hint) {
			collection.Prefetch(object, args[len(args)+index])
			return none
		}
	}
	return func(object value.Object, args [][]byte) (none command.Hint) {
		collection.Prefetch(object, args[index])
		return none
	}
}

// Reserve asks for the memory to store the arguments.
func Reserve(c *command.Call, args [][]byte) error {
	size := len(args) * Overhead
	for _, arg := range args {
		size += len(arg)
	}
	return c.Tx.Reserve(size)
}

// Len returns the handler of HLEN or SCARD.
func Len(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		held, err := c.Tx.Collection(c.Args.Key(), kind)
		if err == nil {
			c.Reply.Int(held.Len())
		}
		return err
	}
}

// Has returns the handler of HEXISTS or SISMEMBER.
func Has(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		held, err := c.Tx.Collection(c.Args.Key(), kind)
		if err != nil {
			return err
		}
		names := c.Args.Rest()
		held.Expire(names, 1)
		_, _, found := held.Field(names[0])
		c.Reply.Bit(found)
		return nil
	}
}

// Remove returns the handler of HDEL or SREM.
func Remove(kind collection.Kind) func(*command.Call) error {
	return func(c *command.Call) error {
		held, err := c.Tx.EditCollection(c.Args.Key(), kind)
		if err != nil {
			return err
		}
		names := c.Args.Rest()
		held.Expire(names, 1)
		before := held.Len()
		for _, name := range names {
			held.Remove(collection.Text(name))
		}
		removed := before - held.Len()
		if removed > 0 {
			held.Save(c.Command.Name)
		}
		c.Reply.Int(removed)
		return nil
	}
}

// ReplyName writes a field's name or a member.
func ReplyName(c *command.Call, name collection.Name) {
	c.Reply.Bulk(name.Bytes(new(collection.Digits)))
}
