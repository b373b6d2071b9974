package bitmap

import "github.com/bitloom/bitloom/internal/simd"

// A tally joins lists by marking their offsets in blocks, which takes no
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
