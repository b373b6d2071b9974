package bitmap

import (
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
)

// These, with bytes, are all that a sweep over time knows about the kinds of chunk.

// offsets returns the set bits of a chunk of any kind. It may use spare and room.
func (c *chunk) offsets(spare []uint16, room *block) []uint16 {
	if c.isList() {
		return c.list()
	}
	return simd.AppendOffsets(spare[:0], c.bytes(room)[:], 0)
}

// prefetchOffsets starts loading a chunk that is held as offsets.
func (c *chunk) prefetchOffsets() {
	if c.isList() && c.count > 0 {
		prefetchList(c.list())
	}
}

// storedByte returns an address within a dense or packed chunk, or else nil. It does not
// index the block, because the compiler's nil check would wait for that memory.
func (c *chunk) storedByte(at int) *byte {
	if c.kind == denseKind || c.kind == packedKind && at < int(c.room) {
		return (*byte)(unsafe.Add(c.data, at))
	}
	return nil
}
