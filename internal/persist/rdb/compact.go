package rdb

import (
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A compact bitmap is a value of the module type "BLbitmap-", version 1. It leaves out
// every chunk of 8,192 bytes that is all zeros. Its fields are
//
//	unsigned   the length of the string, over 512
//	           then for each other chunk, in order:
//	unsigned     1 + 2 × the number of chunks left out before it, + 1 if it is dense
//	string       dense: its bytes, which are fewer at the end of the string
//	             else:  its set bits as increasing offsets, little-endian in two bytes
//	unsigned   0
//
// An offset counts from the highest bit of the chunk's first byte. As with any module
// value, Redis can check a file that has one but will not load it.
const compactChunkLen = 8192

// The codec works on the chunks of package bitmap, so this fails if they ever differ.
var _ = [1]int{}[compactChunkLen-bitmap.ChunkLen]

func isSparse(b *bitmap.Bitmap) bool { return b.Len() > compactChunkLen && b.Size() < b.Len()/2 }

func (e *encoder) compactBitmap(b *bitmap.Bitmap) {
	e.number(compactID)
	e.unsigned(uint64(b.Len()))
	next := 0
	for index, ones := range b.Chunks {
		if !e.spill() {
			return
		}
		head, from := uint64(1+2*(index-next)), index*compactChunkLen
		if 2*ones >= compactChunkLen {
			e.scratch = b.AppendRange(e.scratch[:0], from, min(from+compactChunkLen, b.Len()))
			e.unsigned(head + 1)
			e.byte(fieldString)
			if !isSkewed(ones) || !e.packedString(e.scratch) {
				e.plainString(e.scratch)
			}
		} else {
			e.offsets = b.AppendOffsets(e.offsets[:0], index)
			e.unsigned(head)
			e.byte(fieldString)
			e.length(2 * len(e.offsets))
			for _, offset := range e.offsets {
				e.buffer = le.AppendUint16(e.buffer, offset)
			}
		}
		next = index + 1
	}
	e.unsigned(0)
	e.byte(fieldEnd)
}

const badCompact = "malformed compact bitmap"

func (d *decoder) compactBitmap() value.Object {
	b := new(bitmap.Bitmap)
	b.Grow(d.atMost(d.unsigned(), maxString, "string length"))
	d.check(b.Len() > table.MaxInline, badCompact)
	for next := 0; ; {
		head := d.atMost(d.unsigned(), maxString, "chunk number")
		if head == 0 { // also after an error
			return value.String{Bitmap: b}
		}
		index, dense := next+(head-1)/2, head%2 == 0
		from := index * compactChunkLen
		length := min(compactChunkLen, b.Len()-from)
		d.expect(fieldString)
		data := d.gather(d.stringHeader(compactChunkLen), &d.text)
		switch {
		case !d.check(length > 0 && (!dense || len(data) == length), badCompact) || !d.admit(b.Size()+len(data)):
		case dense:
			b.SetRange(from, data)
		case d.check(d.parseOffsets(data, 8*length), badCompact):
			b.SetOffsets(index, d.offsets)
		}
		next = index + 1
	}
}

// parseOffsets reports whether data is increasing offsets below end.
func (d *decoder) parseOffsets(data []byte, end int) bool {
	d.offsets = d.offsets[:0]
	for previous := -1; len(data) >= 2; data = data[2:] {
		offset := int(le.Uint16(data))
		if offset <= previous || offset >= end {
			return false
		}
		d.offsets, previous = append(d.offsets, uint16(offset)), offset
	}
	return len(data) == 0
}
