package sketches

import (
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/cmsketch"
	"github.com/bitloom/bitloom/internal/types/topksketch"
	"github.com/bitloom/bitloom/internal/types/value"
)

// A kind is a type of sketch, with the error for a key that is missing.
type kind[S value.Object] struct{ errMissing error }

var (
	countMins = kind[cmsketch.Value]{command.Error("CMS: key does not exist")}
	topKs     = kind[topksketch.Value]{command.Error("TopK: key does not exist")}
)

func (k kind[S]) read(c *command.Call, key keyspace.Key) (S, error) {
	return k.required(keyspace.Read[S](c.Tx, key))
}

func (k kind[S]) edit(c *command.Call, key keyspace.Key) (S, error) {
	return k.required(keyspace.Edit[S](c.Tx, key))
}

func (k kind[S]) required(s S, found bool, err error) (S, error) {
	if err == nil && !found {
		err = k.errMissing
	}
	return s, err
}

// replyEach gives one answer about each of the remaining arguments.
func replyEach[S any](c *command.Call, s S, answer func(s S, item []byte)) {
	c.Reply.Array(c.Args.Len())
	for _, item := range c.Args.Rest() {
		answer(s, item)
	}
}

// freeKey reads a key, and fails the command with the error taken if it holds anything.
func freeKey(c *command.Call, taken command.Error) keyspace.Key {
	key := c.Args.Key()
	if c.Tx.Exists(key) {
		c.Args.Fail(taken)
	}
	return key
}

// store ends a command that has made a sketch.
func store(c *command.Call, key keyspace.Key, s value.Object) {
	c.Tx.Put(key, keyspace.Item{Object: s})
	c.Tx.Changed(key, keyspace.NoEvent)
	c.Reply.OK()
}

// increment parses an argument that has been checked.
func increment(text []byte) uint64 {
	n, _ := resp.ParseInt(text)
	return uint64(n)
}

func indexOfWord(args [][]byte, word string) int {
	return slices.IndexFunc(args, func(arg []byte) bool { return command.IsWord(arg, word) })
}

func replyField(c *command.Call, name string, n int) {
	c.Reply.Status(name)
	c.Reply.Int(n)
}

func prefetchItems(object value.Object, args [][]byte) (none command.Hint) {
	prefetch(object, args[2:], 1)
	return none
}
func prefetchPairs(object value.Object, args [][]byte) (none command.Hint) {
	prefetch(object, args[2:], 2)
	return none
}

func prefetch(object value.Object, items [][]byte, step int) {
	const mostItems = 4
	if s, ok := object.(interface{ Prefetch(item []byte) }); ok {
		for i := 0; i < min(len(items), mostItems*step); i += step {
			s.Prefetch(items[i])
		}
	}
}
