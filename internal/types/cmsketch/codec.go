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
	CountMinID      = codec.ModuleID("CMSk-TYPE", 0)
	SizedCountMinID = codec.ModuleID("CMSk-TYPE", 1)
)

func EncodeCountMin(e *codec.Encoder, s *countmin.Sketch) {
	e.Number(CountMinID)
	e.Unsigned(uint64(s.Width()), uint64(s.Depth()), uint64(s.Total()))
	e.Array(codec.FirstArray(s.Storage()))
	e.EndModule()
}

func DecodeCountMin(d *codec.Decoder, id uint64) value.Object {
	const counterLen = 4
	width, depth := d.AtMost(d.Unsigned(), math.MaxUint32, "sketch width"), d.AtMost(d.Unsigned(), countmin.MaxDepth, "sketch depth")
	total := d.Unsigned()
	if id == SizedCountMinID {
		if size := d.Unsigned(); size != counterLen {
			d.Fail(codec.Unsupported("Count-Min sketch with CELL_SIZE %d", size))
		}
	}
	c := d.SizedArray(width * depth * counterLen)
	s, err := countmin.LoadLayout(countmin.Layout{Width: width, Depth: depth, Total: total}, d.ReserveErr)
	d.Fill(s, err, c)
	return Value{Sketch: s}
}
