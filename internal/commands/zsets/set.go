package zsets

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/internal/types/zset"
)

// none stands for a missing key. It has nothing to remove, and nothing is added to it.
var none = new(zset.Set)

func orNone(set *zset.Set, found bool, err error) (*zset.Set, error) {
	if !found {
		set = none
	}
	return set, err
}

// lookUp returns the set of key, for reading.
func lookUp(c *command.Call, key keyspace.Key) (*zset.Set, error) {
	return orNone(keyspace.Read[*zset.Set](c.Tx, key))
}

// edit returns the set of key, for removing members. Call shrunk if any go.
func edit(c *command.Call, key keyspace.Key) (*zset.Set, error) {
	return orNone(keyspace.Edit[*zset.Set](c.Tx, key))
}

// shrunk announces a removal, and deletes a key that it has left empty.
func shrunk(c *command.Call, key keyspace.Key, set *zset.Set, event string) {
	c.Tx.Changed(key, zset.Type.Event(event))
	if set.Len() == 0 {
		c.Tx.Delete(key)
	}
}

// store replaces whatever key holds by entries that are in order, and replies with their number.
func store(c *command.Call, key keyspace.Key, entries []zset.Entry) error {
	return storeAs(c, key, entries, c.Command.Name)
}

// storeAs is store for a command whose event has another name than its own.
func storeAs(c *command.Call, key keyspace.Key, entries []zset.Entry, event string) error {
	if err := c.Tx.Reserve(zset.Footprint(entries)); err != nil {
		return err
	}
	if len(entries) == 0 {
		c.Tx.Delete(key)
	} else {
		c.Tx.Put(key, keyspace.Item{Object: zset.Of(entries, limitsOf(c))})
		c.Tx.Changed(key, zset.Type.Event(event))
	}
	c.Reply.Int(len(entries))
	return nil
}

func limitsOf(c *command.Call) zset.Limits {
	s := c.Settings()
	return zset.Limits{Entries: s.ZsetMaxListpackEntries, Length: s.ZsetMaxListpackValue}
}

// prefetchLast is the hook of a command whose last argument is usually a member.
func prefetchLast(object value.Object, args [][]byte) (none command.Hint) {
	if set, ok := object.(*zset.Set); ok {
		set.Prefetch(args[len(args)-1])
	}
	return none
}
