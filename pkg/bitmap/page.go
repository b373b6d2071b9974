package bitmap

import (
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/simd"
)

const (
	pageChunks = 64
	pageBits   = pageChunks * chunkBits
	pageBytes  = pageChunks * chunkBytes

	pageHeaderSize  = int(unsafe.Sizeof(page{}))
	chunkHeaderSize = int(unsafe.Sizeof(chunk{}))
)

// A page is 64 neighbouring chunks, of which it stores those that are not absent.
type page struct {
	present uint64  // bit i is set if slot i has a chunk
	chunks  []chunk // in the order of their slots
	stamp   cow.Stamp
	count   int32
	data    int32 // the sum of the chunks' sizes
	slab    int32 // the size of the memory that the packed chunks share
	cold    int32 // the sum of the cold chunks' lengths
	packed  int8  // how many chunks are packed
	loose   bool  // repacking may save memory
}

// emptyPage stands for every page that a directory lacks, and is never written.
var emptyPage page

// newPage returns a copy of up to a page of bytes, with lists of up to listLimit offsets.
func newPage(p []byte, listLimit int) *page {
	built := &page{chunks: make([]chunk, 0, units(len(p), chunkBytes))}
	for slot := range cap(built.chunks) {
		built.put(uint(slot), newChunk(p[slot*chunkBytes:min(len(p), (slot+1)*chunkBytes)], listLimit))
	}
	if len(built.chunks) < cap(built.chunks) {
		built.chunks = slices.Clone(built.chunks)
	}
	return built
}

// position returns where in p.chunks the chunk of slot is, or would go.
func (p *page) position(slot uint) (i int, present bool) {
	bit := uint64(1) << (slot % pageChunks)
	return bits.OnesCount64(p.present & (bit - 1)), p.present&bit != 0
}

func (p *page) chunk(slot uint) *chunk {
	if i, present := p.position(slot); present {
		return &p.chunks[i]
	}
	return &absentChunk
}

func (p *page) size() int {
	if p.present == 0 {
		return 0
	}
	return pageHeaderSize + cap(p.chunks)*chunkHeaderSize + int(p.data+p.slab)
}

// prefetch starts loading the chunks, if they are so small that each is one cache miss.
func (p *page) prefetch() {
	if int(p.data+p.slab) <= len(p.chunks)*simd.CacheLine {
		var lines [pageChunks]*byte
		for i := range p.chunks {
			lines[i] = (*byte)(p.chunks[i].data)
		}
		simd.PrefetchAll(lines[:len(p.chunks)])
	}
}

// put stores c in slot and returns the chunk that was there.
func (p *page) put(slot uint, c chunk) (old chunk) {
	i, present := p.position(slot)
	if present {
		old = p.chunks[i]
	}
	switch {
	case present && c.isAbsent():
		p.chunks = slices.Delete(p.chunks, i, i+1)
		p.present &^= 1 << slot
	case present:
		p.chunks[i] = c
	case !c.isAbsent():
		p.chunks = slices.Insert(p.chunks, i, c)
		p.present |= 1 << slot
	}
	p.count += c.count - old.count
	p.data += int32(c.size() - old.size())
	p.cold += int32(c.coldSize() - old.coldSize())
	p.packed += int8(oneIf(c.kind == packedKind) - oneIf(old.kind == packedKind))
	if p.packed == 0 {
		p.slab = 0
	}
	p.loose = p.loose || c.isLoose() || c.isPackable() || old.kind == packedKind
	return old
}

// slots iterates over the set bits of a mask like page.present.
func slots(mask uint64) iter.Seq[uint] {
	return func(yield func(uint) bool) {
		for left := mask; left != 0 && yield(uint(bits.TrailingZeros64(left))); {
			left &= left - 1
		}
	}
}
