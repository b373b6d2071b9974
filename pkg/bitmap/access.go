package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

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

// plainByte returns the address of a byte of a chunk that is held as bytes, or else nil.
func (c *chunk) plainByte(at int) *byte {
	if c.isPlain() {
		return &c.block()[at]
	}
	return nil
}
