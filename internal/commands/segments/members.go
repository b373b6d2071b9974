package segments

import (
	"errors"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// usualOffsets is how many offsets a command takes without allocating.
const usualOffsets = 1024

// open reads a key and all the offsets after it, into room if they fit.
func open(c *command.Call, room []uint32) (key keyspace.Key, bits *bitmap.Bitmap, offsets []uint32, err error) {
	key, offsets = c.Args.Key(), c.Args.BitOffsets(room)
	if err = c.Args.Done(); err == nil {
		bits, err = bitmaps.ReadSet(c, key)
	}
	return key, bits, offsets, explainOffset(err)
}

const (
	assignAdvice = "ID.ASSIGN gives offsets to ids that are not integers under 2^32"
	errOffset    = command.ErrBitOffset + ": " + assignAdvice
)

func explainOffset(err error) error {
	if err != nil && errors.Is(err, command.ErrBitOffset) {
		return errOffset
	}
	return err
}

func add(c *command.Call) error    { return change(c, true) }
func remove(c *command.Call) error { return change(c, false) }

func change(c *command.Call, on bool) error {
	var room [usualOffsets]uint32
	key, bits, offsets, err := open(c, room[:0])
	if err != nil {
		return err
	}
	length := bits.Len()
	if on {
		length = max(length, int(slices.Max(offsets)/8)+1)
	}
	if length == 0 { // clearing bits creates no key
		c.Reply.Int(0)
		return nil
	}
	if err := c.Tx.Reserve(bits.SetAllSize(len(offsets), length)); err != nil {
		return err
	}
	if bits, _, err = c.Tx.EditBitmap(key, length); err != nil {
		return err
	}
	changed := bits.SetAll(offsets, on)
	if changed > 0 {
		c.Tx.Changed(key, str.Type.Event("setbit"))
	}
	c.Reply.Int(changed)
	return nil
}

func exists(c *command.Call) error {
	var room [usualOffsets]uint32
	_, bits, offsets, err := open(c, room[:0])
	if err != nil {
		return err
	}
	c.Reply.Array(len(offsets))
	bits.GetAll(offsets, c.Reply.Bit)
	return nil
}

// streak reads every pair even after the run has ended, so that a mistake is never missed.
func streak(c *command.Call) error {
	if c.Args.Len()%2 != 0 {
		return c.ArityError()
	}
	length, unbroken := 0, true
	for c.Args.More() {
		key, offset := c.Args.Key(), c.Args.BitOffset()
		if err := c.Args.Err(); err != nil {
			return explainOffset(err)
		}
		bits, err := bitmaps.ReadSet(c, key)
		if err != nil {
			return err
		}
		if unbroken {
			run := bits.Streak(offset)
			length, unbroken = length+run, run > int(offset)
		}
	}
	c.Reply.Int(length)
	return nil
}

func readOffsets(s *bitmap.Bitmap, args *command.Args) {
	if offsets := args.BitOffsets(nil); args.Err() == nil {
		s.GetAll(offsets, func(bool) {})
	}
}

func readStreak(s *bitmap.Bitmap, args *command.Args) {
	if offset := args.BitOffset(); args.Err() == nil {
		s.Streak(offset)
	}
}
