package rdb

import (
	"bytes"
	"math"
	"slices"

	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/countmin"
	"github.com/bitloom/bitloom/pkg/topk"
)

// RedisBloom's sketches have these fields:
//
//	Count-Min  width, depth, total, from Redis 8.12 on the size of a counter, array
//	Top-K      k, width, depth, decay, array, heap; each place: its item and a zero byte
//
// The heap is a string with a record for each place:
//
//	0             4        8         16      20        24
//	| fingerprint | length | pointer | count | padding |
//
// RedisBloom ignores the pointers when it loads, so the first one carries the state of
// the sketch's generator.
const placeLen, pointerAt, countAt = 24, 8, 16

var (
	countMinID      = moduleID("CMSk-TYPE", 0)
	sizedCountMinID = moduleID("CMSk-TYPE", 1)
	topKID          = moduleID("TopK-TYPE", 0)
)

func (e *encoder) countMin(s *countmin.Sketch) {
	e.number(countMinID)
	e.unsigned(uint64(s.Width()), uint64(s.Depth()), uint64(s.Total()))
	e.array(&array{chunks: s.Storage()})
	e.byte(fieldEnd)
}

func (e *encoder) topK(s *topk.Sketch) {
	l := s.Layout()
	e.number(topKID)
	e.unsigned(uint64(l.K), uint64(l.Width), uint64(l.Depth))
	e.double(l.Decay)
	e.array(&array{chunks: s.Storage()})
	heap := make([]byte, 0, l.K*placeLen)
	for _, place := range l.Heap {
		heap = le.AppendUint32(le.AppendUint32(heap, place.Fingerprint), uint32(len(place.Item)))
		heap = le.AppendUint64(le.AppendUint64(heap, 0), uint64(place.Count))
	}
	le.PutUint64(heap[pointerAt:], l.Seed)
	e.byte(fieldString)
	e.string(heap)
	for _, place := range l.Heap {
		e.byte(fieldString)
		e.length(len(place.Item) + 1)
		for piece := range slices.Chunk(place.Item, pieceLen) {
			e.buffer = append(e.buffer, piece...)
			e.spill()
		}
		e.byte(0)
	}
	e.byte(fieldEnd)
}

// sketchSides reads a width and a depth.
func (d *decoder) sketchSides() (width, depth int) {
	return d.atMost(d.unsigned(), math.MaxUint32, "sketch width"), d.atMost(d.unsigned(), countmin.MaxDepth, "sketch depth")
}

// sketchArray reads an array that must have the given length.
func (d *decoder) sketchArray(length int) *contents {
	c := new(contents)
	d.check(d.array(c) == uint64(length), "sketch of the wrong size")
	return c
}

func (d *decoder) countMin(id uint64) value.Object {
	const counterLen = 4
	width, depth := d.sketchSides()
	total := d.unsigned()
	if id == sizedCountMinID {
		if size := d.unsigned(); size != counterLen {
			d.fail(unsupported("Count-Min sketch with CELL_SIZE %d", size))
		}
	}
	c := d.sketchArray(width * depth * counterLen)
	s, err := countmin.LoadLayout(countmin.Layout{Width: width, Depth: depth, Total: total}, d.admitFilter)
	d.fillFilter(s, err, c)
	return value.CountMin{Sketch: s}
}

func (d *decoder) topK() value.Object {
	const cellLen = 8
	var l topk.Layout
	l.K = d.atMost(d.unsigned(), topk.MaxK, "Top-K size")
	l.Width, l.Depth = d.sketchSides()
	l.Decay = d.double()
	c := d.sketchArray(l.Width * l.Depth * cellLen)
	d.expect(fieldString)
	heap := d.gather(d.stringHeader(l.K*placeLen), &d.field)
	if !d.check(l.K > 0 && len(heap) == l.K*placeLen, "Top-K heap of the wrong size") {
		return nil
	}
	l.Seed = le.Uint64(heap[pointerAt:])
	itemBytes := 0
	for place := range slices.Chunk(heap, placeLen) {
		d.expect(fieldString)
		item, ended := bytes.CutSuffix(d.gather(d.stringHeader(maxString+1), &d.text), []byte{0})
		if itemBytes += len(item); !d.check(ended, "Top-K item without an end") || !d.admit(c.total+itemBytes) {
			return nil
		}
		l.Heap = append(l.Heap, topk.Entry{Item: bytes.Clone(item), Fingerprint: le.Uint32(place), Count: le.Uint32(place[countAt:])})
	}
	s, err := topk.LoadLayout(l, func(size int) error { return d.admitFilter(size + itemBytes) })
	d.fillFilter(s, err, c)
	return value.TopK{Sketch: s}
}
