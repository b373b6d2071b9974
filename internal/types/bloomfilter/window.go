package bloomfilter

import (
	"github.com/bitloom/bitloom/internal/base/feature"
	"github.com/bitloom/bitloom/internal/base/notify"
	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bloom"
)

// windowedName is that of a module type that only Bitloom has.
const windowedName = "BLbloom-w"

// WindowedType describes a Windowed.
var WindowedType = &value.Type{
	Name:     windowedName,
	Label:    "bloomwindow",
	Encoding: value.Raw,
	Events:   notify.Module,
	Eviction: value.Evictable,
	Forms:    []value.Form{{Tag: windowedTag, Needs: feature.Windows, Encode: encodeWindowed, Decode: decodeWindowed}},
}

// A Windowed is a Bloom filter with a window.
type Windowed struct{ *bloom.Windowed }

// Type implements value.Object.
func (Windowed) Type() *value.Type { return WindowedType }

// Clone implements value.Object.
func (w Windowed) Clone() value.Object { return Windowed{w.Windowed.Clone()} }

// Version 1 has the fields of a bloom.WindowLayout and then the lines, which pkg/bloom/window_line.go describes:
//
//	seconds, capacity, error rate, lines, lines per item, quarter, five counts of items, array
var windowedTag = codec.ModuleTag(windowedName, 1)

func encodeWindowed(e *codec.Encoder, o value.Object) {
	w := o.(Windowed).Windowed
	if e.InPayload() {
		e.SetCompression(false) // as for a plain filter
	}
	l := w.Layout()
	e.Unsigned(l.Seconds, l.Capacity)
	e.Double(l.ErrorRate)
	e.Unsigned(l.Lines, l.LinesPerItem, l.Quarter)
	e.Unsigned(l.Items[:]...)
	e.Array(codec.FirstArray(w.Storage()))
}

func decodeWindowed(d *codec.Decoder, _ codec.Tag) value.Object {
	l := bloom.WindowLayout{
		Seconds: d.Unsigned(), Capacity: d.Unsigned(), ErrorRate: d.Double(),
		Lines: d.Unsigned(), LinesPerItem: d.Unsigned(), Quarter: d.Unsigned(),
	}
	for i := range l.Items {
		l.Items[i] = d.Unsigned()
	}
	var c codec.Contents
	if length := d.Array(&c); !d.Check(length%bloom.LineLen == 0 && length/bloom.LineLen == l.Lines, "malformed Bloom filter with a window") {
		return nil
	}
	w, err := bloom.LoadWindowLayout(l, d.ReserveErr)
	d.Fill(w, err, &c)
	return Windowed{w}
}
