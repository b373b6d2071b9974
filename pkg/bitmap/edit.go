package bitmap

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// The methods here return the chunk that replaces c. They reuse its memory where
// no clone can see it.

// flipped returns c with the bit at offset inverted; on is the new value.
func (c *chunk) flipped(owner *cow.Owner, offset uint16, on bool) chunk {
	if c.holdsAsList(int(c.count) + 2*oneIf(on) - 1) {
		i := simd.Rank(c.list(), int(offset))
		if on {
			return c.spliced(owner, i, i, []uint16{offset})
		}
		return c.spliced(owner, i, i+1, nil)
	}
	dense := c.writable(owner)
	dense.setDense(offset, on)
	return dense
}

// setDense changes a bit of a writable chunk, and returns how its count changed.
func (c *chunk) setDense(offset uint16, on bool) (change int) {
	change = oneIf(on) - oneIf(setBit(&c.block()[offset/8], bitMask(offset), on))
	c.count += int32(change)
	return change
}

// insert sets a bit of an unshared list that has room, and returns how its count changed.
func (c *chunk) insert(offset uint16) (change int) {
	list := c.list()
	i := simd.Rank(list, int(offset))
	if i < len(list) && list[i] == offset {
		return 0
	}
	copy(list[i+1:len(list)+1], list[i:])
	c.count++
	c.list()[i] = offset
	return 1
}

// overwritten returns c with p written at byte at. If that replaces all its set
// bits, the result is a list up to listLimit.
func (c *chunk) overwritten(owner *cow.Owner, at int, p []byte, listLimit int) chunk {
	from, to := 8*at, 8*(at+len(p))
	kept, added := int(c.count)-c.countRange(from, to), simd.PopCount(p)
	count := kept + added
	switch {
	case count == chunkBits:
		return fullChunk
	case c.holdsAsList(count) && added <= maxBusyList:
		var buffer [maxBusyList]uint16
		list := c.list()
		return c.spliced(owner, simd.Rank(list, from), simd.Rank(list, to), simd.AppendOffsets(buffer[:0], p, from))
	case kept == 0 && count <= listLimit && (c.isList() || len(p) == chunkBytes):
		return listChunk(simd.AppendOffsets(newList(count), p, from), owner.Stamp())
	case len(p) == chunkBytes:
		b := newBlock()
		copy(b[:], p)
		return denseChunk(b, count, owner.Stamp())
	default:
		dense := c.writable(owner)
		copy(dense.block()[at:], p)
		dense.count = int32(count)
		return dense
	}
}

// holdsAsList reports whether c should still be a list once it has count bits.
func (c *chunk) holdsAsList(count int) bool {
	return c.isList() && count <= max(maxBusyList, int(c.room))
}

// spliced returns the list c with its offsets [i:j] replaced.
func (c *chunk) spliced(owner *cow.Owner, i, j int, offsets []uint16) chunk {
	list := c.list()
	switch n := len(list) - (j - i) + len(offsets); {
	case n == 0:
		return absentChunk
	case n > cap(list):
		list = append(newList(max(n, min(2*len(list), maxBusyList))), list...)
	case !owner.Owns(c.stamp):
		cow.Copying()
		list = append(newList(cap(list)), list...)
	}
	return listChunk(slices.Replace(list, i, j, offsets...), owner.Stamp())
}

// isWritable reports whether c is a block that owner may change in place.
func (c *chunk) isWritable(owner *cow.Owner) bool {
	return c.kind == denseKind && owner.Owns(c.stamp)
}

// writable returns c as a block that owner may change in place.
func (c *chunk) writable(owner *cow.Owner) chunk {
	if c.isWritable(owner) {
		return *c
	}
	cow.Copying()
	return c.inflated(owner.Stamp())
}

// inflated returns a dense copy of c.
func (c *chunk) inflated(stamp cow.Stamp) chunk {
	b := newBlock()
	c.read(b[:], 0)
	return denseChunk(b, int(c.count), stamp)
}

// isLoose reports whether trimmed would save memory.
func (c *chunk) isLoose() bool {
	if c.kind == denseKind {
		return c.count <= maxList || c.count == chunkBits
	}
	return c.isList() && int(c.room) > 2*int(c.count)+listStep
}

// trimmed returns a copy of c in the smallest form that can be changed in place.
func (c *chunk) trimmed(stamp cow.Stamp) chunk {
	switch count := int(c.count); {
	case count == 0:
		return absentChunk
	case count == chunkBits:
		return fullChunk
	case c.isList():
		return listChunk(append(newList(count), c.list()...), stamp)
	case count <= maxList:
		return listChunk(withBytes(c, func(p []byte) []uint16 { return simd.AppendOffsets(newList(count), p, 0) }), stamp)
	default:
		return c.inflated(stamp)
	}
}
