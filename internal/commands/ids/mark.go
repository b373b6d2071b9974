package ids

import (
	"bytes"
	"slices"

	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/commands/bitmaps"
	"github.com/bitloom/bitloom/internal/types/iddict"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const offsetSize = 4

var offsetLists scratch.Slices[uint32]

// mark asks for the memory of both keys before it changes either.
func mark(c *command.Call) error {
	if args := c.Args.All(); bytes.Equal(args[1], args[2]) {
		return command.Errorf("ERR the dictionary and the bitmap must be different keys")
	}
	dictKey, bitsKey, given := c.Args.Key(), c.Args.Key(), c.Args.Rest()
	dict, err := editDict(c, dictKey)
	if err != nil {
		return err
	}
	bits, err := bitmaps.ReadSet(c, bitsKey)
	if err != nil {
		return err
	}
	if err := c.Tx.Hold(len(given) * offsetSize); err != nil {
		return err
	}
	if err := bitmap.Try(func() { readMarked(bits, dict.Value, given) }); err != nil {
		return command.Unreadable(bitsKey.Name, err)
	}
	bitsGrowth := bits.SetAllSize(len(given), max(bits.Len(), (dict.Len()+len(given))/8+1))
	reserve := func(dictGrowth int) error { return c.Tx.Reserve(bitsGrowth + dictGrowth) }
	if err := reserve(0); err != nil {
		return err
	}

	loan := offsetLists.Borrow(len(given))
	defer loan.Return()
	offsets := loan.Items[:len(given)]
	if err := dict.assign(given, reserve, func(i int, offset uint32) { offsets[i] = offset }); err != nil {
		return err
	}
	if bits, _, err = c.Tx.EditBitmap(bitsKey, int(slices.Max(offsets)/8)+1); err != nil {
		return err
	}
	changed := bits.SetAll(offsets, true)
	if changed > 0 {
		c.Tx.Changed(bitsKey, str.Type.Event("setbit"))
	}
	c.Reply.Int(changed)
	return nil
}

// readMarked reads the cold chunks that marking will change, so that it cannot fail half way. Only the
// dictionary knows which they are, so unlike a ReadAhead this is done under the locks.
func readMarked(bits *bitmap.Bitmap, dict iddict.Value, given [][]byte) {
	if bits.Cold() == nil {
		return
	}
	known := make([]uint32, 0, len(given))
	for _, id := range given {
		if offset, found := dict.Offset(id); found {
			known = append(known, offset)
		}
	}
	bits.GetAll(known, func(bool) {})
	bits.ReadAhead(dict.Len()/8, (dict.Len()+len(given))/8+1)
}
