package rdb

import (
	"bytes"
	"math"
	"strconv"

	"github.com/bitloom/bitloom/internal/persist/rdb/lzf"
	"github.com/bitloom/bitloom/internal/store/table"
	"github.com/bitloom/bitloom/internal/types/value"
	"github.com/bitloom/bitloom/pkg/bitmap"
)

// A stringHeader is what a string says of itself before its bytes.
type stringHeader struct {
	encoding byte // zero for plain bytes
	length   int
	packed   int // the length of its LZF tokens
}

// stringHeader leaves the digits of an integer in the window.
func (d *decoder) stringHeader(most int) (h stringHeader) {
	var length uint64
	switch first := d.byte(); first {
	case stringInt8, stringInt16, stringInt32:
		d.window = strconv.AppendInt(d.window[:0], signed(d.take(1<<(first-stringInt8))), 10)
		h.encoding, length = first, uint64(len(d.window))
	case stringLZF:
		h.encoding, h.packed = first, d.atMost(d.number(), math.MaxInt, "compressed length")
		length = d.number()
	default:
		length = d.numberFrom(first)
	}
	h.length = d.atMost(length, most, "string length")
	return h
}

// pieces visits the bytes of a string, pieceLen at a time, as they arrive.
func (d *decoder) pieces(h stringHeader, visit func(at int, piece []byte)) {
	switch {
	case !d.ok():
	case h.encoding == stringLZF:
		d.expand(h, visit)
	case h.encoding != 0:
		visit(0, d.window)
	default:
		for at := 0; at < h.length && d.ok(); at += pieceLen {
			if piece := d.take(min(pieceLen, h.length-at)); d.ok() {
				visit(at, piece)
			}
		}
	}
}

func (d *decoder) expand(h stringHeader, visit func(at int, piece []byte)) {
	const problem = "invalid LZF data"
	d.window = d.window[:0]
	at, history := 0, 0 // the window has history bytes from before at
	for left := h.packed; left > 0 && d.ok(); {
		if need := min(left, lzf.MaxToken); len(d.buffer)-d.at < need && !d.fill(need) {
			return
		}
		tokens := d.buffer[d.at:]
		window, used, sound := lzf.Expand(d.window, tokens[:min(left, len(tokens))], history+pieceLen)
		d.window, d.at, left = window, d.at+used, left-used
		if d.check(sound && used > 0 && at+len(window)-history <= h.length, problem) && len(window) >= history+pieceLen {
			visit(at, window[history:history+pieceLen])
			d.window = window[:copy(window, window[history+pieceLen-lzf.Window:])]
			at, history = at+pieceLen, lzf.Window
		}
	}
	if rest := d.window[history:]; d.check(at+len(rest) == h.length, problem) && len(rest) > 0 {
		visit(at, rest)
	}
}

// string reads a whole string into room, and returns it.
func (d *decoder) string(room *[]byte) []byte {
	if p, ok := d.shortString(); ok {
		*room = append((*room)[:0], p...)
		return *room
	}
	return d.gather(d.stringHeader(maxString), room)
}

// view is string for one that is not needed after the next read, so may be left where it is.
func (d *decoder) view(room *[]byte) []byte {
	if p, ok := d.shortString(); ok {
		return p
	}
	return d.inOnePiece(d.stringHeader(maxString), room)
}

func (d *decoder) inOnePiece(h stringHeader, room *[]byte) (p []byte) {
	if h.length >= pieceLen {
		return d.gather(h, room)
	}
	d.pieces(h, func(_ int, piece []byte) { p = piece })
	return p
}

// shortString takes the usual string, if that is next: a few plain bytes, all buffered.
func (d *decoder) shortString() (p []byte, ok bool) {
	rest := d.buffer[d.at:]
	if len(rest) == 0 || rest[0] >= length14 || int(rest[0]) >= len(rest) {
		return nil, false
	}
	end := 1 + int(rest[0])
	d.at += end
	return rest[1:end:end], true
}

func (d *decoder) gather(h stringHeader, room *[]byte) []byte {
	*room = (*room)[:0]
	d.pieces(h, func(at int, piece []byte) {
		if d.admit(at + len(piece)) {
			*room = append(*room, piece...)
		}
	})
	return *room
}

func (d *decoder) skipString() { d.pieces(d.stringHeader(math.MaxInt), func(int, []byte) {}) }

// stringValue reads a string in the form that a key holds.
func (d *decoder) stringValue(item *table.Item) {
	if p, ok := d.shortString(); ok {
		item.Bytes = p
		return
	}
	switch h := d.stringHeader(maxString); {
	case h.length <= table.MaxInline:
		item.Bytes = d.gather(h, &d.text)
	case h.length <= pieceLen:
		item.Object = value.String{Bitmap: bitmap.FromBytes(d.gather(h, &d.text))}
	default:
		b := new(bitmap.Bitmap)
		b.Grow(h.length) // zeros take no memory
		d.pieces(h, func(at int, piece []byte) {
			if !isZero(piece) && d.admit(b.Size()+len(piece)) {
				b.SetRange(at, piece)
			}
		})
		item.Object = value.String{Bitmap: b}
	}
}

func isZero(piece []byte) bool { return bytes.Equal(piece, zeros[:len(piece)]) }
