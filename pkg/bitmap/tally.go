package bitmap

import (
	"encoding/binary"
	"math/bits"

	"github.com/bitloom/bitloom/internal/simd"
)

// A tally merges lists by marking their offsets in blocks, which takes no
// comparisons however many lists there are. It is all zero between uses.
type tally struct {
	seen  block
	again block // for ExactlyOne: the offsets seen more than once
}

// add marks the offsets of list. Xor cancels pairs; other operators collect.
func (t *tally) add(op simd.BoolOp, list []uint16) {
	switch op {
	case simd.Xor:
		for _, offset := range list {
			t.seen[offset/8] ^= bitMask(offset)
		}
	case simd.ExactlyOne:
		for _, offset := range list {
			t.again[offset/8] |= t.seen[offset/8] & bitMask(offset)
			t.seen[offset/8] |= bitMask(offset)
		}
	default:
		for _, offset := range list {
			t.seen[offset/8] |= bitMask(offset)
		}
	}
}

// appendPlanes appends the byte strings that stand, under op, for the lists added.
func (t *tally) appendPlanes(sources [][]byte, op simd.BoolOp) [][]byte {
	if op == simd.ExactlyOne {
		return append(sources, t.seen[:], t.again[:])
	}
	return append(sources, t.seen[:])
}

// reset undoes every add under op.
func (t *tally) reset(op simd.BoolOp) {
	t.seen = block{}
	if op == simd.ExactlyOne {
		t.again = block{}
	}
}

// merge returns, in order and in their place, those of offsets that op keeps. It
// visits only the words that they touch.
func (t *tally) merge(op simd.BoolOp, offsets []uint16) []uint16 {
	t.add(op, offsets)
	var touched [chunkBits / 64 / 64]uint64
	for _, offset := range offsets {
		touched[offset/64/64] |= 1 << (offset / 64 % 64)
	}
	n := 0
	for i, words := range &touched {
		for ; words != 0; words &= words - 1 {
			base := uint16(i*64+bits.TrailingZeros64(words)) * 64
			word := takeWord(&t.seen, base)
			if op == simd.ExactlyOne {
				word &^= takeWord(&t.again, base)
			}
			for ; word != 0; n++ {
				bit := bits.LeadingZeros64(word)
				offsets[n] = base + uint16(bit)
				word &^= 1 << 63 >> (bit & 63)
			}
		}
	}
	return offsets[:n]
}

// takeWord returns the 64 bits at offset and clears them.
func takeWord(b *block, offset uint16) uint64 {
	p := (*[8]byte)(b[offset/64*8:])
	word := binary.BigEndian.Uint64(p[:])
	*p = [8]byte{}
	return word
}

// filter writes to dst those offsets of list whose bit in c equals on. The two
// slices may be the same.
func (t *tally) filter(dst, list []uint16, c *chunk, on bool) []uint16 {
	if !c.isList() {
		return filterByBlock(dst, list, c.block(), on)
	}
	t.add(simd.Or, c.list())
	dst = filterByBlock(dst, list, &t.seen, on)
	for _, offset := range c.list() {
		t.seen[offset/8] = 0
	}
	return dst
}

func filterByBlock(dst, list []uint16, b *block, on bool) []uint16 {
	n := 0
	for _, offset := range list {
		dst[n] = offset
		n += oneIf(b.has(offset) == on)
	}
	return dst[:n]
}
