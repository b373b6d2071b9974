package bitmap

import (
	"cmp"
	"errors"
	"math/bits"

	"github.com/bitloom/bitloom/internal/base/invariants"
	"github.com/bitloom/bitloom/internal/base/simd"
)

// Check reads all that b has in memory, and returns an error if its counts or sizes disagree with its bits.
// Only a fault in this package, or a data race, can cause one.
func (b *Bitmap) Check() error {
	d := b.long
	if d == nil {
		return nil
	}
	count, size := 0, 0
	for _, p := range d.pages {
		if p == nil {
			continue
		}
		if err := p.check(d.file); err != nil {
			return err
		}
		count, size = count+int(p.count), size+p.size()
	}
	return cmp.Or(
		invariants.Total("the bitmap's count", d.count, count),
		invariants.Total("the count within the bitmap's length", d.count, b.CountRange(0, 8*d.length)),
		invariants.Total("the count past the bitmap's length", 0, d.countPastEnd()),
		invariants.Total("the size of the bitmap's pages", d.pagesSize, size),
	)
}

func (d *directory) countPastEnd() int {
	if last := d.chunk(d.length / chunkBytes); last.kind != coldKind {
		return last.countRange(d.length%chunkBytes*8, chunkBits)
	}
	return 0
}

func (p *page) check(file *ColdFile) error {
	if p.present == 0 {
		return errors.New("an empty page is kept")
	}
	count, data, packed, packedLen, cold := 0, 0, 0, 0, 0
	for i := range p.chunks {
		c := &p.chunks[i]
		if err := c.check(file); err != nil {
			return err
		}
		if c.isLoose() && !p.loose {
			return errors.New("a page does not know of its loose chunk")
		}
		count, data, cold = count+int(c.count), data+c.size(), cold+c.coldSize()
		if c.kind == packedKind {
			packed, packedLen = packed+1, packedLen+len(c.packed())
		}
	}
	if packedLen > int(p.slab) || packed == 0 && p.slab != 0 {
		return errors.New("a page's slab does not suit its packed chunks")
	}
	return cmp.Or(
		invariants.Total("a page's number of chunks", bits.OnesCount64(p.present), len(p.chunks)),
		invariants.Total("a page's number of packed chunks", int(p.packed), packed),
		invariants.Total("the length of a page's cold chunks", int(p.cold), cold),
		invariants.Total("a page's count", int(p.count), count),
		invariants.Total("the size of a page's chunks", int(p.data), data),
	)
}

func (c *chunk) check(file *ColdFile) error {
	if c.kind == coldKind {
		if c.file() != file || !c.hasStoredForm() {
			return errors.New("a cold chunk has the wrong file or length")
		}
		return nil
	}
	if !c.isList() {
		return invariants.Total("a chunk's count", int(c.count), withBytes(c, simd.PopCount))
	}
	if c.count <= 0 || c.count > int32(c.room) || c.room > maxList || c.room%listStep != 0 {
		return errors.New("a list is empty or has the wrong room")
	}
	list := c.list()
	for i := 1; i < len(list); i++ {
		if list[i-1] >= list[i] {
			return errors.New("a list is out of order")
		}
	}
	return nil
}
