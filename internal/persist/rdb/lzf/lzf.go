// Package lzf implements the compression of strings in RDB files, in pieces, so that
// neither form of a long string has to be whole in memory.
//
// Compressed data is a row of tokens, so that of two pieces can be joined:
//
//	000nnnnn  n+1 bytes             the bytes themselves
//	nnnddddd  dddddddd              n+2 bytes, copied from d+1 bytes back
//	111ddddd  nnnnnnnn  dddddddd    n+9 bytes, likewise
package lzf

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	// Window is the farthest that a token reaches back.
	Window = 1 << 13
	// MaxToken is the length of the longest token.
	MaxToken = 1 + maxLiteral

	maxLiteral = 32
	minCopy    = 3
	longCopy   = 9 // the shortest copy whose token has three bytes
	maxCopy    = longCopy + math.MaxUint8
	hashBits   = 13
)

// A Compressor finds repeats. The zero value is ready to use.
type Compressor struct {
	// seen holds the last position of each hash of three bytes. Positions count on
	// from one piece to the next, which spares clearing it.
	seen [1 << hashBits]uint32
	end  uint32
}

// Append appends the tokens for a piece of at most Window bytes. They depend on nothing else.
func (c *Compressor) Append(dst, piece []byte) []byte {
	if c.end > math.MaxUint32-2*Window {
		*c = Compressor{}
	}
	start := c.end + 1
	c.end = start + uint32(len(piece))
	done := 0
	for at := 0; at+4 <= len(piece); {
		head := headOf(piece[at:])
		slot := c.slot(head)
		from := int(*slot) - int(start)
		*slot = start + uint32(at)
		if from < 0 || headOf(piece[from:]) != head {
			at += 1 + (at-done)/maxLiteral // the longer nothing repeats, the faster it goes
			continue
		}
		n := commonPrefix(piece[at:min(at+maxCopy, len(piece))], piece[from:])
		dst = appendCopy(AppendLiteral(dst, piece[done:at]), n, at-from)
		at += n
		if done = at; at+4 <= len(piece) { // the end of a repeat often starts the next
			*c.slot(headOf(piece[at-2:])) = start + uint32(at-2)
			*c.slot(headOf(piece[at-1:])) = start + uint32(at-1)
		}
	}
	return AppendLiteral(dst, piece[done:])
}

// headOf returns the first three of at least four bytes.
func headOf(p []byte) uint32 { return binary.LittleEndian.Uint32(p) << 8 }

func (c *Compressor) slot(head uint32) *uint32 { return &c.seen[head*0x9e3779b1>>(32-hashBits)] }

// commonPrefix requires b to be at least as long as a.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(a); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func appendCopy(dst []byte, n, distance int) []byte {
	high, low := byte((distance-1)>>8), byte(distance-1)
	if n < longCopy {
		return append(dst, byte(n-2)<<5|high, low)
	}
	return append(dst, 7<<5|high, byte(n-longCopy), low)
}

// AppendLiteral appends tokens that hold p as it is.
func AppendLiteral(dst, p []byte) []byte {
	for len(p) > 0 {
		n := min(len(p), maxLiteral)
		dst, p = append(append(dst, byte(n-1)), p[:n]...), p[n:]
	}
	return dst
}

// LiteralLen returns how much AppendLiteral appends for n bytes.
func LiteralLen(n int) int { return n + (n+maxLiteral-1)/maxLiteral }

// AppendZeros appends the tokens for n zeros.
func AppendZeros(dst []byte, n int) []byte {
	var zeros [minCopy]byte
	if n > minCopy {
		dst, n = append(dst, 0, 0), n-1
		for ; n >= maxCopy; n -= maxCopy {
			dst = appendCopy(dst, maxCopy, 1)
		}
		if n >= minCopy {
			return appendCopy(dst, n, 1)
		}
	}
	return AppendLiteral(dst, zeros[:n])
}
