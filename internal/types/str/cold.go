package str

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// In the server's own files, a cold bitmap is a value of the module type "BLcoldbmp", version 1.
// It names its cold file, which is then of version 1 too. Its fields are
//
//	           those of a compact bitmap, with the chunks that are in memory
//	string     the name of the file
//	string     the index of the chunks that are in the file
var coldTag = codec.ModuleTag("BLcoldbmp", 1)

func encodeCold(e *codec.Encoder, o value.Object) {
	b := BitmapOf(o)
	encodeChunks(e, b, b.IsCold)
	e.StringField()
	e.PlainString([]byte(b.Cold().Name))
	e.Scratch = b.AppendColdIndex(e.Scratch[:0])
	e.StringField()
	e.PlainString(e.Scratch)
}

// decodeCold reads no cold file, unless it is to bring the bitmap back.
func decodeCold(d *codec.Decoder, tag codec.Tag) value.Object {
	const maxNameLen = 255
	if d.ColdFile == nil {
		d.Fail(codec.Unsupported("cold bitmap outside the directory of its server"))
		return nil
	}
	s := decodeCompact(d, tag).(String)
	name := string(d.StringField(maxNameLen, &d.Text))
	index := d.StringField(bitmap.MaxColdIndexLen, &d.Text)
	if !d.OK() || !d.Reserve(s.Size()+2*len(index)) {
		return nil
	}
	file, err := d.ColdFile(name)
	if err == nil {
		err = s.AttachCold(file, index)
	}
	d.Fail(err)
	for d.ThawCold && s.Cold() != nil && d.Reserve(s.Size()+bitmap.RepackLen) {
		d.Fail(bitmap.Try(func() { s.Thaw() }))
	}
	return s
}
