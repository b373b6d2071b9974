package cmsketch

import (
	"math"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/countmin"
)

// A Count-Min sketch is a value of RedisBloom's module type, with these fields:
//
//	width, depth, total, in version 1 (Redis 8.12) the size of a counter, array
var (
	tag      = codec.ModuleTag(name, 0)
	sizedTag = codec.ModuleTag(name, 1)
)

func encode(e *codec.Encoder, o value.Object) {
	s := o.(Value).Sketch
	e.Unsigned(uint64(s.Width()), uint64(s.Depth()), uint64(s.Total()))
	e.Array(codec.FirstArray(s.Storage()))
}

func decode(d *codec.Decoder, form codec.Tag) value.Object {
	const counterLen = 4
	width, depth := d.AtMost(d.Unsigned(), math.MaxUint32, "sketch width"), d.AtMost(d.Unsigned(), countmin.MaxDepth, "sketch depth")
	total := d.Unsigned()
	if form == sizedTag {
		if size := d.Unsigned(); size != counterLen {
			d.Fail(codec.Unsupported("Count-Min sketch with CELL_SIZE %d", size))
		}
	}
	c := d.SizedArray(width * depth * counterLen)
	s, err := countmin.LoadLayout(countmin.Layout{Width: width, Depth: depth, Total: total}, d.ReserveErr)
	d.Fill(s, err, c)
	return Value{Sketch: s}
}
