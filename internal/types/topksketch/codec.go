package topksketch

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/topk"
)

// A Top-K sketch is a value of RedisBloom's module type, with these fields:
//
//	k, width, depth, decay, array, heap; each place: its item and a zero byte
//
// The heap is a string with a record for each place:
//
//	0             4        8         16      20        24
//	| fingerprint | length | pointer | count | padding |
//
// RedisBloom ignores the pointers when it loads, so the first one carries the state of
// the sketch's generator.
const placeLen, pointerAt, countAt = 24, 8, 16

var tag = codec.ModuleTag(name, 0)

func encode(e *codec.Encoder, o value.Object) {
	s := o.(Value).Sketch
	l := s.Layout()
	e.Unsigned(uint64(l.K), uint64(l.Width), uint64(l.Depth))
	e.Double(l.Decay)
	e.Array(codec.FirstArray(s.Storage()))
	heap := make([]byte, 0, l.K*placeLen)
	for _, place := range l.Heap {
		heap = le.AppendUint32(le.AppendUint32(heap, place.Fingerprint), uint32(len(place.Item)))
		heap = le.AppendUint64(le.AppendUint64(heap, 0), uint64(place.Count))
	}
	le.PutUint64(heap[pointerAt:], l.Seed)
	e.StringField()
	e.String(heap)
	for _, place := range l.Heap {
		e.StringField()
		e.Length(len(place.Item) + 1)
		for piece := range slices.Chunk(place.Item, codec.PieceLen) {
			e.Raw(piece)
			e.Spill()
		}
		e.Byte(0)
	}
}

func decode(d *codec.Decoder, _ codec.Tag) value.Object {
	const cellLen = 8
	var l topk.Layout
	l.K = d.AtMost(d.Unsigned(), topk.MaxK, "Top-K size")
	l.Width, l.Depth = d.AtMost(d.Unsigned(), math.MaxUint32, "sketch width"), d.AtMost(d.Unsigned(), topk.MaxDepth, "sketch depth")
	l.Decay = d.Double()
	c := d.SizedArray(l.Width * l.Depth * cellLen)
	heap := d.StringField(l.K*placeLen, &d.Field)
	if !d.Check(l.K > 0 && len(heap) == l.K*placeLen, "Top-K heap of the wrong size") {
		return nil
	}
	l.Seed = le.Uint64(heap[pointerAt:])
	itemBytes := 0
	for place := range slices.Chunk(heap, placeLen) {
		item, ended := bytes.CutSuffix(d.StringField(codec.MaxString+1, &d.Text), []byte{0})
		if itemBytes += len(item); !d.Check(ended, "Top-K item without an end") || !d.Reserve(c.Len()+itemBytes) {
			return nil
		}
		l.Heap = append(l.Heap, topk.Entry{Item: bytes.Clone(item), Fingerprint: le.Uint32(place), Count: le.Uint32(place[countAt:])})
	}
	s, err := topk.LoadLayout(l, func(size int) error { return d.ReserveErr(size + itemBytes) })
	d.Fill(s, err, c)
	return Value{Sketch: s}
}

var le = binary.LittleEndian
