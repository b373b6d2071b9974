package bitmap

import (
	"encoding/binary"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// This file is the arithmetic on plain bytes, for flat strings and dense chunks alike.

// bitMask selects the bit at offset within its byte.
func bitMask[T uint16 | uint32](offset T) byte { return "\x80\x40\x20\x10\x08\x04\x02\x01"[offset%8] }

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func setBit(p *byte, mask byte, on bool) (was bool) {
	old := *p
	*p = old&^mask | mask*byte(oneIf(on))
	return old&mask != 0
}

// countBits counts the set bits at offsets [from, to) of p.
func countBits(p []byte, from, to int) int {
	return simd.PopCount(p[from/8:to/8]) - countHead(p, from) + countHead(p, to)
}

// countHead counts the set bits that come before offset in its own byte.
func countHead(p []byte, offset int) int {
	if offset%8 == 0 {
		return 0
	}
	return bits.OnesCount8(p[offset/8] >> (8 - offset%8))
}

// findBit returns the first offset in [from, to) of p whose bit equals on, or -1.
func findBit(p []byte, on bool, from, to int) int {
	invert := uint64(oneIf(on) - 1)
	wanted := ^uint64(0) >> (from % 8)
	for at := from / 8; 8*at < to; at += 8 {
		if word := (wordAt(p, at) ^ invert) & wanted; word != 0 {
			if found := 8*at + bits.LeadingZeros64(word); found < to {
				return found
			}
		}
		wanted = ^uint64(0)
	}
	return -1
}

// wordAt returns the 64 bits from byte at on, the first in the highest place,
// padded with zeros.
func wordAt(p []byte, at int) (word uint64) {
	if p = p[at:]; len(p) >= 8 {
		return binary.BigEndian.Uint64(p)
	}
	for i, b := range p {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}

// cut returns the first piece of [from, to) that lies within one unit: the unit's
// index, and the piece's bounds inside it.
func cut(from, to, unit int) (index, lo, hi int) {
	index, lo = from/unit, from%unit
	return index, lo, min(unit, lo+to-from)
}

// units returns how many units it takes to cover n.
func units(n, unit int) int { return (n + unit - 1) / unit }
