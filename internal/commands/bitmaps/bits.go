package bitmaps

import (
	"math"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/internal/types/value"
)

const errNotBit command.Error = "ERR bit is not an integer or out of range"

func getBit(c *command.Call) error {
	key, offset := c.Args.Key(), hintedOffset(c)
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, err := c.Tx.Bitmap(key)
	if err != nil {
		return err
	}
	c.Reply.Bit(bits.Get(offset))
	return nil
}

func setBit(c *command.Call) error {
	key, offset, on := c.Args.Key(), hintedOffset(c), c.Args.IntIn(0, 1, errNotBit) == 1
	if err := c.Args.Done(); err != nil {
		return err
	}
	bits, grew, err := c.Tx.EditBitmap(key, int(offset/8)+1)
	if err != nil {
		return err
	}
	was := bits.Set(offset, on)
	if grew || was != on {
		c.Tx.Changed(key, str.Type.Event("setbit"))
	}
	c.Reply.Bit(was)
	return nil
}

// prefetchBit passes on the offset, so that it is parsed once.
func prefetchBit(object value.Object, args [][]byte) (none command.Hint) {
	if bits, ok := object.(str.String); ok {
		if offset, ok := resp.ParseInt(args[2]); ok && uint64(offset) <= math.MaxUint32 {
			bits.Prefetch(uint32(offset))
			return command.Hint{uint64(offset), 1}
		}
	}
	return none
}

func hintedOffset(c *command.Call) uint32 {
	if c.Hint[1] == 0 {
		return c.Args.BitOffset()
	}
	c.Args.Bytes()
	return uint32(c.Hint[0])
}
