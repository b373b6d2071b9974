package codec

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/bitloom/bitloom/internal/persist/rdb/lzf"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A StringHeader is what a string says of itself before its bytes.
type StringHeader struct {
	encoding byte // zero for plain bytes
	Len      int
	packed   int // the length of its LZF tokens
}

// StringHeader leaves the digits of an integer in the window.
func (d *Decoder) StringHeader(most int) (h StringHeader) {
	var length uint64
	switch first := d.Byte(); first {
	case stringInt8, stringInt16, stringInt32:
		d.window = strconv.AppendInt(d.window[:0], Signed(d.Take(1<<(first-stringInt8))), 10)
		h.encoding, length = first, uint64(len(d.window))
	case stringLZF:
		h.encoding, h.packed = first, d.AtMost(d.Number(), math.MaxInt, "compressed length")
		length = d.Number()
	default:
		length = d.numberFrom(first)
	}
	h.Len = d.AtMost(length, most, "string length")
	return h
}

// Pieces visits the bytes of a string, PieceLen at a time, as they arrive.
func (d *Decoder) Pieces(h StringHeader, visit func(at int, piece []byte)) {
	switch {
	case !d.OK():
	case h.encoding == stringLZF:
		d.expand(h, visit)
	case h.encoding != 0:
		visit(0, d.window)
	default:
		for at := 0; at < h.Len && d.OK(); at += PieceLen {
			if piece := d.Take(min(PieceLen, h.Len-at)); d.OK() {
				visit(at, piece)
			}
		}
	}
}

func (d *Decoder) expand(h StringHeader, visit func(at int, piece []byte)) {
	const problem = "invalid LZF data"
	d.window = d.window[:0]
	at, history := 0, 0 // the window has history bytes from before at
	for left := h.packed; left > 0 && d.OK(); {
		if need := min(left, lzf.MaxToken); len(d.buffer)-d.at < need && !d.fill(need) {
			return
		}
		tokens := d.buffer[d.at:]
		window, used, sound := lzf.Expand(d.window, tokens[:min(left, len(tokens))], history+PieceLen)
		d.window, d.at, left = window, d.at+used, left-used
		if d.Check(sound && used > 0 && at+len(window)-history <= h.Len, problem) && len(window) >= history+PieceLen {
			visit(at, window[history:history+PieceLen])
			d.window = window[:copy(window, window[history+PieceLen-lzf.Window:])]
			at, history = at+PieceLen, lzf.Window
		}
	}
	if rest := d.window[history:]; d.Check(at+len(rest) == h.Len, problem) && len(rest) > 0 {
		visit(at, rest)
	}
}

// String reads a whole string into room, and returns it.
func (d *Decoder) String(room *[]byte) []byte {
	if p, ok := d.ShortString(); ok {
		*room = append((*room)[:0], p...)
		return *room
	}
	return d.Gather(d.StringHeader(MaxString), room)
}

// View is String for one that is not needed after the next read, so may be left where it is.
func (d *Decoder) View(room *[]byte) []byte {
	if p, ok := d.ShortString(); ok {
		return p
	}
	return d.inOnePiece(d.StringHeader(MaxString), room)
}

func (d *Decoder) inOnePiece(h StringHeader, room *[]byte) (p []byte) {
	if h.Len >= PieceLen {
		return d.Gather(h, room)
	}
	d.Pieces(h, func(_ int, piece []byte) { p = piece })
	return p
}

// ShortString takes the usual string, if that is next: a few plain bytes, all buffered.
func (d *Decoder) ShortString() (p []byte, ok bool) {
	rest := d.buffer[d.at:]
	if len(rest) == 0 || rest[0] >= length14 || int(rest[0]) >= len(rest) {
		return nil, false
	}
	end := 1 + int(rest[0])
	d.at += end
	return rest[1:end:end], true
}

// Gather reads the bytes of a string into room, and returns them.
func (d *Decoder) Gather(h StringHeader, room *[]byte) []byte {
	*room = (*room)[:0]
	d.Pieces(h, func(at int, piece []byte) {
		if need := at + len(piece); need > cap(*room) {
			// It follows the bytes that have come, since the length may be a lie, but in few steps.
			size := h.Len
			for size/8 >= need {
				size /= 8
			}
			if d.reserveBeside(size) {
				*room = slices.Grow(*room, size-at)
			}
		}
		if d.OK() {
			*room = append(*room, piece...)
		}
	})
	return *room
}

func (d *Decoder) skipString() { d.Pieces(d.StringHeader(math.MaxInt), func(int, []byte) {}) }

// IsZero reports whether a piece is all zeros.
func IsZero(piece []byte) bool { return bytes.Equal(piece, zeros[:len(piece)]) }

// MaxString is the length of the longest string that is read.
const MaxString = bitmap.MaxLen + 8

// The first byte of a length, or of a string in a special encoding.
const (
	length14 = 0x40 // and the six high bits; below it, the byte is the length
	length32 = 0x80
	length64 = 0x81

	stringInt8  = 0xc0
	stringInt16 = 0xc1
	stringInt32 = 0xc2
	stringLZF   = 0xc3
)
