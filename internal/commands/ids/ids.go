package ids

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/ids"
)

// prefetch serves the first id. A command with more fetches the others as it runs.
func prefetch(object value.Object, args [][]byte) (none command.Hint) {
	if dict, ok := object.(iddict.Value); ok && len(args[2]) <= ids.MaxIDLen {
		dict.Prefetch(args[2])
	}
	return none
}

func assign(c *command.Call) error {
	key, given := c.Args.Key(), c.Args.Rest()
	dict, found, err := keyspace.Edit[iddict.Value](c.Tx, key)
	if err != nil {
		return err
	}
	if !found {
		dict.Dict = ids.New()
	}
	before := dict.Len()
	err = dict.AssignAll(given, c.Tx.Reserve, func(i int, offset uint32) {
		if i == 0 { // it can no longer be refused
			c.Reply.Array(len(given))
		}
		c.Reply.Int(int(offset))
	})
	if err != nil {
		return assignError(err)
	}
	if !found {
		c.Tx.Put(key, keyspace.Item{Object: dict})
	}
	if dict.Len() > before {
		c.Tx.Changed(key, keyspace.NoEvent)
	}
	return nil
}

func assignError(err error) error {
	switch {
	case errors.Is(err, ids.ErrTooLong):
		return command.Errorf("ERR id is longer than %d bytes", ids.MaxIDLen)
	case errors.Is(err, ids.ErrFull):
		return command.Errorf("ERR a dictionary holds at most %d ids", ids.MaxLen)
	}
	return err
}

var empty = ids.New()

func readDict(c *command.Call) (*ids.Dict, error) {
	dict, _, err := keyspace.Read[iddict.Value](c.Tx, c.Args.Key())
	return cmp.Or(dict.Dict, empty), err
}

func offsets(c *command.Call) error {
	dict, err := readDict(c)
	if err != nil {
		return err
	}
	c.Reply.Array(c.Args.Len())
	dict.Offsets(c.Args.Rest(), func(_ int, offset uint32, found bool) {
		if found {
			c.Reply.Int(int(offset))
		} else {
			c.Reply.Null()
		}
	})
	return nil
}

func names(c *command.Call) error {
	dict, err := readDict(c)
	given := c.Args.All()[2:]
	for c.Args.More() {
		c.Args.BitOffset()
	}
	if err := cmp.Or(c.Args.Err(), err); err != nil {
		return err
	}
	c.Reply.Array(len(given))
	for texts := range slices.Chunk(given, window) {
		replyNames(c, dict, texts)
	}
	return nil
}

// window is how many names have their memory on its way at once.
const window = 32

// replyNames takes offsets that have been checked.
func replyNames(c *command.Call, dict *ids.Dict, texts [][]byte) {
	wanted := make([]uint32, 0, window)
	for _, text := range texts {
		offset, _ := resp.ParseInt(text)
		wanted = append(wanted, uint32(offset))
	}
	dict.PrefetchNames(wanted)
	var room [ids.MaxIDLen]byte
	for _, offset := range wanted {
		if name, found := dict.AppendName(room[:0], offset); found {
			c.Reply.Bulk(name)
		} else {
			c.Reply.Null()
		}
	}
}

func card(c *command.Call) error {
	dict, err := readDict(c)
	if err == nil {
		c.Reply.Int(dict.Len())
	}
	return err
}
