package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// ChunkLen is the number of bytes in a chunk. Ranges that are whole chunks are the
// quickest to count, read and write.
const ChunkLen = chunkBytes

// Chunks yields the index and count of each chunk that has set bits, in order. It
// spends next to no time on the others.
func (b *Bitmap) Chunks(yield func(index, count int) bool) {
	if b.long == nil {
		for index := range units(len(b.flat), chunkBytes) {
			if count := b.CountRange(index*chunkBits, (index+1)*chunkBits); count > 0 && !yield(index, count) {
				return
			}
		}
		return
	}
	for n := range b.long.pages {
		p := b.long.page(n)
		for slot := range slots(p.present) {
			if count := int(p.chunk(slot).count); count > 0 && !yield(n*pageChunks+int(slot), count) {
				return
			}
		}
	}
}

// AppendOffsets appends the set bits of the chunk at index to dst, in increasing order
// and counted from the chunk's start. That must lie within Len.
func (b *Bitmap) AppendOffsets(dst []uint16, index int) []uint16 {
	if b.long == nil {
		from := index * chunkBytes
		return simd.AppendOffsets(dst, b.flat[from:min(from+chunkBytes, len(b.flat))], 0)
	}
	c := b.long.chunk(index)
	if c.isList() {
		return append(dst, c.list()...)
	}
	return withBytes(c, func(p []byte) []uint16 { return simd.AppendOffsets(dst, p, 0) })
}

// SetOffsets undoes AppendOffsets: the chunk at index gets these bits and no others.
// They must increase, and they and the chunk's start must lie within Len.
func (b *Bitmap) SetOffsets(index int, offsets []uint16) {
	if d := b.long; d != nil && len(offsets) <= maxList {
		d.put(index, listChunk(append(newList(len(offsets)), offsets...), d.owner.Stamp()))
		b.settle()
		return
	}
	plain := newBlock()
	defer plain.recycle()
	clear(plain[:])
	for _, offset := range offsets {
		plain[offset/8] |= bitMask(offset)
	}
	from := index * chunkBytes
	b.SetRange(from, plain[:min(chunkBytes, b.Len()-from)])
}
