package ids

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/ids"
)

// prefetchID serves the first id, which is the argument at that position. A command with more
// fetches the others as it runs.
func prefetchID(position int) func(value.Object, [][]byte) command.Hint {
	return func(object value.Object, args [][]byte) (none command.Hint) {
		if dict, ok := object.(iddict.Value); ok && len(args[position]) <= ids.MaxIDLen {
			dict.Prefetch(args[position])
		}
		return none
	}
}

func assign(c *command.Call) error {
	key, given := c.Args.Key(), c.Args.Rest()
	dict, err := editDict(c, key)
	if err != nil {
		return err
	}
	return dict.assign(given, c.Tx.Reserve, func(i int, offset uint32) {
		if i == 0 { // it can no longer be refused
			c.Reply.Array(len(given))
		}
		c.Reply.Int(int(offset))
	})
}

// A draft is a dictionary that a command may add to. A new one is stored with its first ids.
type draft struct {
	iddict.Value
	tx     *keyspace.Tx
	key    keyspace.Key
	stored bool
}

func editDict(c *command.Call, key keyspace.Key) (draft, error) {
	dict, found, err := keyspace.Edit[iddict.Value](c.Tx, key)
	if !found {
		dict.Dict = ids.New()
	}
	return draft{Value: dict, tx: c.Tx, key: key, stored: found}, nameWrongType(err, key)
}

func nameWrongType(err error, key keyspace.Key) error {
	return bitmaps.NameWrongType(err, key, "dictionary")
}

func (d *draft) assign(given [][]byte, budget ids.Budget, visit func(i int, offset uint32)) error {
	before := d.Len()
	if err := d.AssignAll(given, budget, visit); err != nil {
		return assignError(err)
	}
	if !d.stored {
		d.tx.Put(d.key, keyspace.Item{Object: d.Value})
	}
	if d.Len() > before {
		d.tx.Changed(d.key, keyspace.NoEvent)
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

func forget(c *command.Call) error {
	key := c.Args.Key()
	dict, found, err := keyspace.Edit[iddict.Value](c.Tx, key)
	if err != nil {
		return nameWrongType(err, key)
	}
	known := 0
	if found {
		known = dict.Forget(c.Args.Rest()...)
	}
	if known > 0 {
		c.Tx.Changed(key, keyspace.NoEvent)
	}
	c.Reply.Int(known)
	return nil
}

var empty = ids.New()

func readDict(c *command.Call) (*ids.Dict, error) {
	key := c.Args.Key()
	dict, _, err := keyspace.Read[iddict.Value](c.Tx, key)
	return cmp.Or(dict.Dict, empty), nameWrongType(err, key)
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
