package bitmap

// ChunkLen is the number of bytes in a chunk. Ranges that are whole chunks are the
// quickest to count, read and write.
const ChunkLen = chunkBytes

// AppendOffsets appends the set bits of the chunk at index to dst, in increasing order
// and counted from the chunk's start. That must lie within Len.
func (b *Bitmap) AppendOffsets(dst []uint16, index int) []uint16 {
	if b.long == nil {
		from := index * chunkBytes
		return appendOffsets(dst, b.flat[from:min(from+chunkBytes, len(b.flat))], 0)
	}
	c := b.long.chunk(index)
	if c.isList() {
		return append(dst, c.list()...)
	}
	return appendOffsets(dst, c.block()[:], 0)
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
