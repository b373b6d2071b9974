package bitmap

import (
	"bytes"
	"slices"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// RepackLen is the number of bytes that one call of [Bitmap.Repack] works on, and about
// the most that it allocates.
const RepackLen = pageBytes

// Repack does a short step of moving chunks to their smallest form, and reports
// whether more remains. It is a write that leaves the contents as they are, best
// repeated until false once other writes have stopped.
func (b *Bitmap) Repack() (more bool) {
	if b.long == nil {
		return false
	}
	index := slices.IndexFunc(b.long.pages, func(p *page) bool { return p != nil && p.loose })
	if index >= 0 {
		b.long.repack(index)
	}
	return index >= 0
}

var drafts scratch.Pool[[pageChunks*maxPackedLen + packingRoom]byte]

// repack gives the chunks of a page their smallest form. The packed ones share one slab, because
// the allocator would round each of them up by as much as a fifth.
func (d *directory) repack(index int) {
	p, draft := d.writablePage(index), drafts.Get()
	defer drafts.Put(draft)
	var lengths [pageChunks]int
	used := 0
	for slot := range slots(p.present) {
		switch c := p.chunk(slot); {
		case c.isLoose():
			d.replace(index*pageChunks+int(slot), c.trimmed(d.owner.Stamp()))
		case c.kind == packedKind:
			lengths[slot] = copy(draft[used:], c.packed())
		case c.isPackable():
			if n := len(pack(draft[used:], c.block())); n <= maxPackedLen {
				lengths[slot] = n
			}
		}
		used += lengths[slot]
	}
	if used > 0 {
		d.adoptSlab(index, bytes.Clone(draft[:used+simd.ExpandSlack]), &lengths)
	}
	p.loose = false
}

// adoptSlab replaces each chunk of a page that has a length by its packed form in slab.
func (d *directory) adoptSlab(index int, slab []byte, lengths *[pageChunks]int) {
	p, size := d.page(index), cap(slab)
	for slot, n := range lengths {
		if n > 0 {
			d.replace(index*pageChunks+slot, packedChunk(slab[:n], p.chunk(uint(slot)).count))
			slab = slab[n:]
		}
	}
	d.pagesSize += size - int(p.slab)
	p.slab = int32(size)
}

// unpackIfLarger makes a page dense once writes have left so much of its slab unused that
// this saves memory. So packing never costs more than plain bytes would.
func (d *directory) unpackIfLarger(index int) {
	p := d.page(index)
	if int(p.slab) <= int(p.packed)*chunkBytes {
		return
	}
	cow.Copying()
	for slot := range slots(p.present) {
		if c := p.chunk(slot); c.kind == packedKind {
			d.replace(index*pageChunks+int(slot), c.inflated(d.owner.Stamp()))
		}
	}
}

// isPackable reports whether c is worth an attempt to pack it.
func (c *chunk) isPackable() bool { return c.kind == denseKind && c.count <= maxPackedCount }
