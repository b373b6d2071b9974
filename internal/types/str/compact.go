package str

import (
	"encoding/binary"

	"github.com/bitloom/bitloom/internal/persist/rdb/codec"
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

var compactTag = codec.ModuleTag("BLbitmap-", 1)

// The codec works on the chunks of package bitmap, so this fails if they ever differ.
var _ = [1]int{}[compactChunkLen-bitmap.ChunkLen]

func isSparse(b *bitmap.Bitmap) bool { return b.Len() > compactChunkLen && b.Size() < b.Len()/2 }

func encodeCompact(e *codec.Encoder, o value.Object) {
	e.Fail(bitmap.Try(func() { encodeChunks(e, BitmapOf(o), func(int) bool { return false }) }))
}

func encodeChunks(e *codec.Encoder, b *bitmap.Bitmap, leftOut func(index int) bool) {
	e.Unsigned(uint64(b.Len()))
	next := 0
	for index, ones := range b.Chunks {
		if !e.Spill() {
			return
		}
		if leftOut(index) {
			continue
		}
		head, from := uint64(1+2*(index-next)), index*compactChunkLen
		if 2*ones >= compactChunkLen {
			e.Scratch = b.AppendRange(e.Scratch[:0], from, min(from+compactChunkLen, b.Len()))
			e.Unsigned(head + 1)
			e.StringField()
			e.Chunk(e.Scratch, ones)
		} else {
			e.Offsets = b.AppendOffsets(e.Offsets[:0], index)
			e.Unsigned(head)
			e.StringField()
			e.Length(2 * len(e.Offsets))
			for _, offset := range e.Offsets {
				e.Uint16(offset)
			}
		}
		next = index + 1
	}
	e.Unsigned(0)
}

const badCompact = "malformed compact bitmap"

func decodeCompact(d *codec.Decoder, _ codec.Tag) value.Object {
	b := newLoader(d.AtMost(d.Unsigned(), codec.MaxString, "string length"))
	d.Check(b.Len() > table.MaxInline, badCompact)
	for next := 0; ; {
		head := d.AtMost(d.Unsigned(), codec.MaxString, "chunk number")
		if head == 0 { // also after an error
			return packed(b.Bitmap)
		}
		index, dense := next+(head-1)/2, head%2 == 0
		from := index * compactChunkLen
		length := min(compactChunkLen, b.Len()-from)
		data := d.StringField(compactChunkLen, &d.Text)
		b.reach(from)
		switch {
		case !d.Check(length > 0 && (!dense || len(data) == length), badCompact) || !d.Reserve(b.Size()+len(data)):
		case dense:
			b.SetRange(from, data)
		case d.Check(parseOffsets(d, data, 8*length), badCompact):
			b.SetOffsets(index, d.Offsets)
		}
		next = index + 1
	}
}

// parseOffsets reports whether data is increasing offsets below end.
func parseOffsets(d *codec.Decoder, data []byte, end int) bool {
	d.Offsets = d.Offsets[:0]
	for previous := -1; len(data) >= 2; data = data[2:] {
		offset := int(le.Uint16(data))
		if offset <= previous || offset >= end {
			return false
		}
		d.Offsets, previous = append(d.Offsets, uint16(offset)), offset
	}
	return len(data) == 0
}

var le = binary.LittleEndian
