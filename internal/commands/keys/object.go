package keys

import (
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// maxEmbedded is the most bytes of name and string that Redis keeps in one allocation.
const maxEmbedded = 41

const (
	policyNote = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."

	errNoFrequency command.Error = "ERR An LFU maxmemory policy is not selected, access frequency not tracked." + policyNote
	errFrequency   command.Error = "ERR An LFU maxmemory policy is selected, idle time not tracked." + policyNote
	errNoIdleTime  command.Error = "ERR idle time not tracked: only an LRU or LRM maxmemory policy records it, from a key's next use"
)

// object makes the handler that describes a key, or replies null if there is none.
func object(describe func(*command.Call, keyspace.Key, keyspace.Item) error) func(*command.Call) error {
	return func(c *command.Call) error {
		key := c.Args.Key()
		item, found := c.Tx.GetNoStats(key)
		if !found {
			c.Reply.Null()
			return nil
		}
		return describe(c, key, item)
	}
}

// encoding gives a string the name that Redis would if SET had stored it.
func encoding(c *command.Call, key keyspace.Key, item keyspace.Item) error {
	name := "raw"
	if item.Object != nil {
		name = item.Object.Type().Encoding(item.Object)
	} else if _, ok := resp.ParseInt(item.Bytes); ok {
		name = "int"
	} else if len(key.Name)+len(item.Bytes) <= maxEmbedded {
		name = "embstr"
	}
	c.Reply.BulkString(name)
	return nil
}

func frequency(c *command.Call, _ keyspace.Key, item keyspace.Item) error {
	count, err := c.Tx.Store().Frequency(item)
	if err != nil {
		return errNoFrequency
	}
	c.Reply.Int(count)
	return nil
}

func idleTime(c *command.Call, _ keyspace.Key, item keyspace.Item) error {
	seconds, err := c.Tx.Store().IdleSeconds(item)
	switch {
	case errors.Is(err, keyspace.ErrTracksFrequency):
		return errFrequency
	case err != nil:
		return errNoIdleTime
	}
	c.Reply.Int64(seconds)
	return nil
}

func referenceCount(c *command.Call, _ keyspace.Key, _ keyspace.Item) error {
	c.Reply.Int(1)
	return nil
}

func tier(c *command.Call, _ keyspace.Key, item keyspace.Item) error {
	c.Reply.BulkString(c.Tx.TierOf(item.Object).String())
	return nil
}
