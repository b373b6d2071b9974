package filters

import (
	"errors"
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/cuckoofilter"
	"github.com/bitloom/bitloom/pkg/cuckoo"
)

const errPosition command.Error = "Invalid position"

func cuckooScanDump(c *command.Call) error {
	key, iterator := c.Args.Key(), int(c.Args.IntIn(0, math.MaxInt, errPosition))
	if err := c.Args.Done(); err != nil {
		return err
	}
	f, err := required(keyspace.Read[cuckoofilter.Value](c.Tx, key))
	if err != nil {
		return err
	}
	if f.Len() == 0 {
		iterator = math.MaxInt // RedisBloom dumps nothing of an empty filter, not even its header
	}
	if !replyDump(c, f, iterator) {
		c.Reply.Null()
	}
	return nil
}

func cuckooLoadChunk(c *command.Call) error {
	key, iterator, data := c.Args.Key(), parseInt(c, c.Args.Bytes(), errPosition), c.Args.Bytes()
	switch iterator {
	case startIterator: // or not a number
		return errPosition
	case headerIterator:
		return reserve(c, key, func() (cuckoofilter.Value, error) { return loadCuckooHeader(c, data) })
	}
	f, err := required(keyspace.Edit[cuckoofilter.Value](c.Tx, key))
	if err != nil {
		return err
	}
	if len(data) == 0 || loadChunk(c, key, f, iterator, data) != nil {
		return command.Error("Couldn't load chunk!")
	}
	return nil
}

func loadCuckooHeader(c *command.Call, header []byte) (cuckoofilter.Value, error) {
	f, err := cuckoo.LoadHeader(header, c.Tx.Reserve)
	switch {
	case len(header) != cuckoo.HeaderSize:
		err = command.Error("Invalid header")
	case errors.Is(err, cuckoo.ErrHeader):
		err = command.Error("Couldn't create filter!")
	case errors.Is(err, cuckoo.ErrTooLarge):
		err = command.ErrOOM
	}
	return cuckoofilter.Value{Filter: f}, err
}
