package bitmap

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// AppendRange appends bytes [from, to) of b to dst. They must lie within Len.
func (b *Bitmap) AppendRange(dst []byte, from, to int) []byte {
	if err := b.checkRange(from, to); err != nil {
		panic(err)
	}
	if b.long == nil {
		return append(dst, b.flat[from:to]...)
	}
	dst = slices.Grow(dst, to-from)
	b.long.read(dst[len(dst):][:to-from], from)
	return dst[:len(dst)+to-from]
}

func (b *Bitmap) checkRange(from, to int) error {
	if from < 0 || from > to || to > b.Len() {
		return rangeError{from, to, b.Len()}
	}
	return nil
}

type rangeError struct{ from, to, length int }

func (e rangeError) Error() string {
	return fmt.Sprintf("bitmap: bytes [%d, %d) are not within a length of %d", e.from, e.to, e.length)
}

// WriteRange writes bytes [from, to) of b to w, at most a chunk at a time unless b
// is flat. They must lie within Len.
func (b *Bitmap) WriteRange(w io.Writer, from, to int) error {
	if err := b.checkRange(from, to); err != nil {
		return err
	}
	room := newBlock()
	defer room.recycle()
	for from < to {
		span, _ := b.Span(from, to, room[:])
		if _, err := w.Write(span); err != nil {
			return err
		}
		from += len(span)
	}
	return nil
}

// Span returns the first bytes of [from, to), which must lie within Len, without copying them
// if it can. They are then for reading only, and valid until b changes or is released. Otherwise
// they are built at the start of room. The span is empty only if the range or the room is.
func (b *Bitmap) Span(from, to int, room []byte) (span []byte, built bool) {
	if err := b.checkRange(from, to); err != nil {
		panic(err)
	}
	if b.long == nil {
		return b.flat[from:to:to], false
	}
	index, lo, hi := cut(from, to, chunkBytes)
	switch c := b.long.chunk(index); {
	case c.isAbsent():
		return zeros[lo:hi:hi], false
	case !c.isPlain():
		span = room[:min(len(room), hi-lo)]
		c.read(span, lo)
		return span, true
	default:
		return c.block()[lo:hi:hi], false
	}
}

// SetRange overwrites the bytes from at on with p, and grows b to hold them.
// An empty p changes nothing.
func (b *Bitmap) SetRange(at int, p []byte) {
	if len(p) == 0 {
		return
	}
	if at < 0 {
		panic(rangeError{at, at + len(p), b.Len()})
	}
	b.grow(at+len(p), len(p))
	if b.long == nil {
		copy(b.flat[at:], p)
		return
	}
	b.long.write(at, p, maxList)
	b.settle()
}

// Count returns the number of set bits.
func (b *Bitmap) Count() int {
	if b.long != nil {
		return b.long.count
	}
	return countBits(b.flat, 0, 8*len(b.flat))
}

// CountRange returns the number of set bits at offsets [from, to), less any part
// of that range outside the string.
func (b *Bitmap) CountRange(from, to int) int {
	switch from, to = b.clamp(from, to); {
	case from >= to:
		return 0
	case b.long != nil && to == 8*b.Len(): // the rest of the last chunk is zeros, so that need not be read
		return b.long.countRange(from, units(to, chunkBits)*chunkBits)
	case b.long != nil:
		return b.long.countRange(from, to)
	default:
		return countBits(b.flat, from, to)
	}
}

// Find returns the first offset in [from, to) and inside the string whose bit
// equals on, or -1 if there is none.
func (b *Bitmap) Find(on bool, from, to int) int {
	switch from, to = b.clamp(from, to); {
	case from >= to:
		return -1
	case b.long != nil:
		return b.long.find(on, from, to)
	default:
		return findBit(b.flat, on, from, to)
	}
}

func (b *Bitmap) clamp(from, to int) (int, int) { return max(from, 0), min(to, 8*b.Len()) }

// Field returns the unsigned big-endian integer of 1 to 64 bits that starts at
// offset. Bits past the end are zero.
func (b *Bitmap) Field(offset uint32, width int) uint64 {
	window := b.window(offset, width)
	return window.field(offset%8, width)
}

// SetField writes the low 1 to 64 bits of value at offset, and grows b to hold them.
func (b *Bitmap) SetField(offset uint32, width int, value uint64) {
	window := b.window(offset, width)
	skip := offset % 8
	change := (window.field(skip, width) ^ value) << (64 - width)
	binary.BigEndian.PutUint64(window[:], binary.BigEndian.Uint64(window[:])^change>>skip)
	window[8] ^= byte(change << (8 - skip))
	b.SetRange(int(offset/8), window[:FieldEnd(offset, width)-int(offset/8)])
}

// FieldEnd returns the length in bytes that a Bitmap needs to hold a field.
func FieldEnd(offset uint32, width int) int { return (int(offset) + width + 7) / 8 }

// FieldsSize returns about the most memory that writing n fields adds to a Bitmap,
// if they end within length bytes. Each may turn a chunk dense.
func FieldsSize(n, length int) int { return min(n*chunkBytes, length) }

// A window holds the bytes that a field touches.
type window [9]byte

func (b *Bitmap) window(offset uint32, width int) (w window) {
	if width < 1 || width > 64 {
		panic(fmt.Errorf("bitmap: a field has 1 to 64 bits, not %d", width))
	}
	if from, to := int(offset/8), min(FieldEnd(offset, width), b.Len()); from < to {
		b.AppendRange(w[:0], from, to)
	}
	return w
}

func (w *window) field(skip uint32, width int) uint64 {
	return (binary.BigEndian.Uint64(w[:])<<skip | uint64(w[8])>>(8-skip)) >> (64 - width)
}
