package str

import (
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// TypeString is the form that every server reads: the bytes as one string.
const TypeString = 0

func chooseForm(o value.Object, f codec.Format) codec.Tag {
	switch b := BitmapOf(o); {
	case f.NamesCold && b.Cold() != nil:
		return coldTag
	case f.Compact && isSparse(b):
		return compactTag
	}
	return TypeString
}

func encode(e *codec.Encoder, o value.Object) {
	if lazy, ok := o.(*Lazy); ok {
		e.Fail(lazy.Err())
	}
	e.Fail(bitmap.Try(func() { e.Bitmap(BitmapOf(o)) }))
}

func encodeHLL(e *codec.Encoder, o value.Object) {
	e.Scratch = o.(HLL).AppendBytes(e.Scratch[:0])
	e.String(e.Scratch)
}

// DecodeString reads a string in the form that a key holds.
func DecodeString(d *codec.Decoder, item *table.Item) {
	if p, ok := d.ShortString(); ok {
		item.Bytes = p
		return
	}
	switch h := d.StringHeader(codec.MaxString); {
	case h.Len <= table.MaxInline:
		item.Bytes = d.Gather(h, &d.Text)
	case h.Len <= codec.PieceLen:
		item.Object = packed(bitmap.FromBytes(d.Gather(h, &d.Text)))
	default:
		b := newLoader(h.Len)
		d.Pieces(h, func(at int, piece []byte) {
			if !codec.IsZero(piece) && d.Reserve(b.Size()+len(piece)) {
				b.reach(at)
				b.SetRange(at, piece)
			}
		})
		item.Object = packed(b.Bitmap)
	}
}
