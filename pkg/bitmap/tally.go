package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// A tally joins the chunks that have no block. It marks the offsets of lists, which takes no
// comparisons however many there are. Its planes are all zero between uses.
type tally struct {
	seen  block
	again block // for ExactlyOne: the offsets seen more than once
	room  block // for one chunk at a time, so that it stays in the nearest cache
	marks *simd.Marks
}

// minMarked is how many offsets repay packing their marks.
const minMarked = 4096

// addAll adds the lists, which have so many offsets in all, to an empty tally.
func (t *tally) addAll(op simd.BoolOp, lists []*chunk, offsets int) {
	marking := offsets >= minMarked && op != simd.Xor && op != simd.ExactlyOne
	if marking && t.marks == nil {
		t.marks = new(simd.Marks)
	}
	for i, c := range lists {
		if i+1 < len(lists) {
			prefetchList(lists[i+1].list())
		}
		if marking {
			mark(t.marks, c.list())
		} else {
			t.add(op, c.list())
		}
	}
	if marking {
		t.marks.Pack((*[chunkBytes]byte)(&t.seen))
	}
}

func mark(marks *simd.Marks, list []uint16) {
	for ; len(list) >= 4; list = list[4:] {
		marks[list[0]], marks[list[1]], marks[list[2]], marks[list[3]] = simd.Mark, simd.Mark, simd.Mark, simd.Mark
	}
	for _, offset := range list {
		marks[offset] = simd.Mark
	}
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

// addPacked adds chunks that are neither lists nor plain. Under And, the tally must be empty.
func (t *tally) addPacked(op simd.BoolOp, chunks []*chunk) {
	seen, room := t.seen[:], t.room[:]
	if op == simd.And {
		chunks[0].read(seen, 0)
		chunks = chunks[1:]
	}
	for _, c := range chunks {
		switch op {
		case simd.And:
			if simd.Boolean(op, seen, seen, c.bytes(&t.room)[:]) == 0 {
				return
			}
		case simd.Xor:
			simd.Join(op, seen, c.bytes(&t.room)[:])
		case simd.ExactlyOne:
			c.read(room, 0)
			simd.Join(simd.Xor, seen, room)
			simd.Join(simd.AndNot, room, seen) // what had been seen already
			simd.Join(simd.Or, t.again[:], room)
			simd.Join(simd.Or, seen, room)
		default:
			c.packed().addTo(&t.seen)
		}
	}
}

// appendPlanes appends the byte strings that stand, under op, for the chunks added.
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
		return filterByBlock(dst, list, c.bytes(&t.room), on)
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
