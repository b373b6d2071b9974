package codec

import (
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/persist/rdb/lzf"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

const (
	// chunkLen is the unit in which long strings are examined and compressed.
	chunkLen = min(bitmap.ChunkLen, lzf.Window)
	// A string is worth compressing if it is over minPackable bytes, and shrinks by
	// more than the header of the compressed form may add.
	minPackable, packedHeaderLen = 20, 3
)

// A source is a long string that is read a chunk at a time. A Bitmap is one.
type source interface {
	Len() int
	// AppendRange appends bytes [from, to).
	AppendRange(dst []byte, from, to int) []byte
	// CountRange counts the set bits at offsets [from, to).
	CountRange(from, to int) int
}

// String writes p in its shortest encoding.
func (e *Encoder) String(p []byte) {
	switch {
	case len(p) > chunkLen:
		e.packer.view.Wrap(p)
		e.longString(&e.packer.view)
		e.packer.view.Wrap(nil)
	case len(p) > minPackable && !e.packer.skewedOnly && e.packedString(p), e.integerString(p):
	default:
		e.PlainString(p)
	}
}

// Element writes one of the many strings of a list or a sorted set. Few short ones shrink
// by much when they are compressed alone, so after one that does not, some go untried.
func (e *Encoder) Element(p []byte) {
	const short, patience = 1 << 10, 64
	switch before := len(e.buffer); {
	case len(p) <= minPackable:
		e.PlainString(p)
	case len(p) > short:
		e.String(p)
	case e.untried > 0:
		e.untried--
		e.PlainString(p)
	default:
		if e.String(p); len(e.buffer)-before > len(p)-len(p)/4 {
			e.untried = patience
		}
	}
}

// PlainString writes p after its length.
func (e *Encoder) PlainString(p []byte) {
	if len(p) < length14 {
		e.buffer = append(append(e.buffer, byte(len(p))), p...)
		return
	}
	e.Length(len(p))
	e.buffer = append(e.buffer, p...)
}

// TinyString is PlainString without a call, if p is short and both it and the buffer have the
// room for a copy of a fixed size.
func (e *Encoder) TinyString(p []byte) (done bool) {
	const most = 16
	room := e.buffer[len(e.buffer):cap(e.buffer)]
	if len(p) > most || cap(p) < most || len(room) <= most {
		return false
	}
	piece := [most]byte(p[:most])
	room[0], *(*[most]byte)(room[1:]) = byte(len(p)), piece
	e.buffer = e.buffer[:len(e.buffer)+1+len(p)]
	return true
}

func (e *Encoder) packedString(p []byte) bool {
	tokens := e.packer.compress(p)
	if len(tokens)+packedHeaderLen >= len(p) {
		return false
	}
	e.packedHeader(len(tokens), len(p))
	e.buffer = append(e.buffer, tokens...)
	return true
}

func (e *Encoder) packedHeader(packed, length int) {
	e.Byte(stringLZF)
	e.Length(packed)
	e.Length(length)
}

func (e *Encoder) integerString(p []byte) bool {
	if len(p) == 0 || len(p) > len("-2147483648") || p[0] > '9' || p[0] < '-' {
		return false
	}
	switch n, ok := resp.ParseInt(p); {
	case !ok || n != int64(int32(n)):
		return false
	case n == int64(int8(n)):
		e.buffer = append(e.buffer, stringInt8, byte(n))
	case n == int64(int16(n)):
		e.buffer = le.AppendUint16(append(e.buffer, stringInt16), uint16(n))
	default:
		e.buffer = le.AppendUint32(append(e.buffer, stringInt32), uint32(n))
	}
	return true
}

// Bitmap writes b as a string.
func (e *Encoder) Bitmap(b *bitmap.Bitmap) {
	if flat, ok := b.Flat(); ok && len(flat) <= chunkLen {
		e.String(flat)
	} else {
		e.longString(b)
	}
}

// longString plans s first, because the compressed length comes before the data.
func (e *Encoder) longString(s source) {
	const leastSaving = 16 // of one part in so many, to be worth expanding on load
	length := s.Len()
	if packed := e.packer.plan(s); packed < length-length/leastSaving {
		e.packedHeader(packed, length)
		for _, step := range e.packer.steps {
			if e.buffer = e.packer.appendStep(e.buffer, s, step); !e.Spill() {
				return
			}
		}
		return
	}
	e.Length(length)
	for at := 0; at < length && e.Spill(); at += chunkLen {
		e.buffer = s.AppendRange(e.buffer, at, min(at+chunkLen, length))
	}
}

// Chunk writes at most a chunk of a bitmap that has so many bits set. It tries to compress
// only one that is sure to shrink.
func (e *Encoder) Chunk(p []byte, ones int) {
	if !isSkewed(ones) || !e.packedString(p) {
		e.PlainString(p)
	}
}
