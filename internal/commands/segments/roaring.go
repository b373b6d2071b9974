package segments

import (
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/types/str"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const (
	errNotRoaring   command.Error = "ERR not a bitmap in the portable 32-bit Roaring format: " + assignAdvice
	errRoaringRange command.Error = "ERR a set bit lies past the 32-bit offsets that Roaring holds"
)

func export(c *command.Call) error {
	return report(c, exportSize, func(g bitmap.Group, w *resp.Writer) {
		data, err := g.ToRoaring(0)
		if err != nil {
			w.Error(string(errRoaringRange))
			return
		}
		w.Bulk(data)
	})
}

// exportSize adds a quarter for the reply, which is one more copy of the encoding.
func exportSize(g bitmap.Group) int { return g.Bitmaps[0].ToRoaringSize() * 5 / 4 }

func importKey(c *command.Call) error {
	key, data := c.Args.Key(), c.Args.Bytes()
	set, err := bitmap.ParseRoaring(data)
	if err != nil {
		return errNotRoaring
	}
	if err := c.Tx.Reserve(set.BitmapSize()); err != nil {
		return err
	}
	bits := set.Bitmap()
	count := bits.Count()
	if count == 0 {
		c.Tx.Delete(key)
	} else {
		c.Tx.PutBitmap(key, bits)
		c.Tx.Changed(key, str.Type.Event("set"))
	}
	c.Reply.Int(count)
	return nil
}
