package bitmap

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/simd"
)

const (
	// maxList is the longest list. A longer one would still save memory, but
	// would take longer to combine than a block.
	maxList = 1024
	// maxBusyList is the longest list worth building for a chunk that is likely
	// to change or be dropped soon, and the most offsets that are merged by sorting.
	maxBusyList = simd.MaxSort
)

type kind uint8

const (
	listKind kind = iota
	denseKind
	fullKind
	packedKind
	coldKind
)

// A chunk is 65,536 bits. The zero value, an empty list, is the absent chunk.
//
// Pages hold chunks by value, so the bits are one pointer away from the directory.
// That pointer is untyped to keep the directory small enough to stay in cache.
type chunk struct {
	data  unsafe.Pointer // a list's first offset, a packed's first byte, a ColdFile, or a block
	stamp cow.Stamp      // who allocated data
	count int32
	room  uint16 // a list's capacity, or the length of a packed or cold chunk
	kind  kind
}

var (
	absentChunk chunk
	fullChunk   = chunk{data: unsafe.Pointer(ones), count: chunkBits, kind: fullKind}
)

// PackedChunkSize returns the most bytes that a chunk with count bits set takes in its
// smallest form, without its header.
func PackedChunkSize(count int) int {
	switch {
	case count == chunkBits:
		return 0
	case count <= maxList:
		return 2 * units(count, listStep) * listStep
	default:
		return chunkBytes
	}
}

// newChunk returns a copy of up to a chunk of bytes, which is a list up to listLimit offsets.
func newChunk(p []byte, listLimit int) chunk {
	b := newBlock()
	count := simd.Boolean(simd.Or, b[:len(p)], p) // copies and counts in one pass
	if listLimit < count && count < chunkBits {
		clear(b[len(p):])
		return denseChunk(b, count, 0)
	}
	b.recycle()
	switch count {
	case 0:
		return absentChunk
	case chunkBits:
		return fullChunk
	}
	return listChunk(simd.AppendOffsets(newList(count), p, 0), 0)
}

func listChunk(list []uint16, stamp cow.Stamp) chunk {
	data := unsafe.Pointer(unsafe.SliceData(list))
	return chunk{data: data, stamp: stamp, count: int32(len(list)), room: uint16(cap(list))}
}

func denseChunk(b *block, count int, stamp cow.Stamp) chunk {
	return chunk{data: unsafe.Pointer(b), stamp: stamp, count: int32(count), kind: denseKind}
}

func (c *chunk) isList() bool   { return c.kind == listKind }
func (c *chunk) isAbsent() bool { return c.kind == listKind && c.count == 0 }
func (c *chunk) list() []uint16 { return unsafe.Slice((*uint16)(c.data), c.room)[:c.count] }

func (c *chunk) packed() packed {
	return unsafe.Slice((*byte)(c.data), int(c.room)+simd.ExpandSlack)[:c.room]
}

// isPlain reports whether c has a block.
func (c *chunk) isPlain() bool { return c.kind == denseKind || c.kind == fullKind }
func (c *chunk) block() *block { return (*block)(c.data) }

// bytes returns the block of a chunk of any kind, for reading. It builds it in room if c has none.
func (c *chunk) bytes(room *block) *block {
	if c.isPlain() {
		return c.block()
	}
	c.read(room[:], 0)
	return room
}

// withBytes is bytes for a caller that has no room.
func withBytes[T any](c *chunk, use func(p []byte) T) T {
	if c.isPlain() {
		return use(c.block()[:])
	}
	room := newBlock()
	defer room.recycle()
	return use(c.bytes(room)[:])
}

// size returns the bytes allocated for the bits of this chunk alone.
func (c *chunk) size() int {
	switch c.kind {
	case denseKind:
		return chunkBytes
	case listKind:
		return 2 * int(c.room)
	default:
		return 0
	}
}

func (c *chunk) get(offset uint16) bool {
	switch {
	case c.isPlain():
		return c.block().has(offset)
	case c.kind == packedKind:
		return c.packed().has(offset)
	case c.kind == coldKind:
		return c.countRange(int(offset), int(offset)+1) == 1
	}
	list := c.list()
	i := simd.Rank(list, int(offset))
	return i < len(list) && list[i] == offset
}

// near returns an address that a lookup of offset will read, or one close by.
func (c *chunk) near(offset uint16) *byte {
	at := int(offset / 8)
	switch c.kind {
	case listKind:
		at = 2 * (int(offset) * int(c.count) / chunkBits) // where an even spread would put it
	case packedKind:
		at /= 8
	case coldKind:
		return nil
	default:
	}
	return (*byte)(unsafe.Add(c.data, at))
}

// countRange counts the set bits at offsets [from, to).
func (c *chunk) countRange(from, to int) int {
	switch {
	case to-from == chunkBits:
		return int(c.count)
	case c.isList():
		return len(between(c.list(), from, to))
	default:
		return withBytes(c, func(p []byte) int { return countBits(p, from, to) })
	}
}

// find returns the first offset in [from, to) whose bit equals on, or -1.
func (c *chunk) find(on bool, from, to int) int {
	switch {
	case c.count == chunkBits && !on, c.count == 0 && on:
		return -1
	case c.isList():
		return findInList(c.list(), on, from, to)
	default:
		return withBytes(c, func(p []byte) int { return findBit(p, on, from, to) })
	}
}

// read fills dst with the bytes from at on.
func (c *chunk) read(dst []byte, at int) {
	switch c.kind {
	case listKind:
		clear(dst)
		for _, offset := range between(c.list(), 8*at, 8*(at+len(dst))) {
			dst[int(offset/8)-at] |= bitMask(offset)
		}
	case packedKind:
		c.packed().read(dst, at)
	case coldKind:
		c.readCold(dst, at)
	default:
		copy(dst, c.block()[at:])
	}
}
