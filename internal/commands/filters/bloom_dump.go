package filters

import (
	"cmp"
	"errors"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/bloomfilter"
	"github.com/bitloom/bitloom/pkg/bloom"
)

const errBadData command.Error = "ERR received bad data"

func bloomScanDump(c *command.Call) error {
	key := c.Args.Key()
	f, err := required(keyspace.Read[bloomfilter.Value](c.Tx, key))
	iterator := parseInt(c, c.Args.Bytes(), "Second argument must be numeric")
	if err := cmp.Or(err, c.Args.Done()); err != nil {
		return refuseWindowed(c, key, err, cannotDump)
	}
	if !replyDump(c, f, iterator) {
		c.Reply.Bulk(nil)
	}
	return nil
}

func bloomLoadChunk(c *command.Call) error {
	key, iterator, data := c.Args.Key(), parseInt(c, c.Args.Bytes(), "ERR Second argument must be numeric"), c.Args.Bytes()
	if err := c.Args.Done(); err != nil {
		return err
	}
	f, err := required(keyspace.Edit[bloomfilter.Value](c.Tx, key))
	switch {
	case errors.Is(err, keyspace.ErrWrongType):
		return refuseWindowed(c, key, err, cannotDump)
	case err != nil && iterator == headerIterator:
		return reserve(c, key, func() (bloomfilter.Value, error) {
			f, err := bloom.LoadHeader(data, c.Tx.Reserve)
			return bloomfilter.Value{Filter: f}, bloomLoadError(err)
		})
	case err != nil:
		return err
	case iterator < max(len(data), 1):
		return errBadData
	}
	return bloomLoadError(loadChunk(c, key, f, iterator, data))
}

func bloomLoadError(err error) error {
	switch {
	case errors.Is(err, bloom.ErrHeader):
		return errBadData
	case errors.Is(err, bloom.ErrLegacy):
		return command.Error("ERR filters from before RedisBloom 2.0 are not supported")
	case errors.Is(err, bloom.ErrTooLarge):
		return command.ErrOOM
	case errors.Is(err, bloom.ErrOffset):
		return command.Error("ERR invalid offset - no link found")
	case errors.Is(err, bloom.ErrOverrun):
		return command.Error("ERR invalid chunk - Too big for current filter")
	}
	return err
}
