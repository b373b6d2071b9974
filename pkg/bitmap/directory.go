package bitmap

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// A directory is a long string. Its bits past length are zero.
type directory struct {
	pages     []*page // nil or cut short where all bits are zero; never shared
	length    int
	count     int
	pagesSize int
	file      *ColdFile // of every cold chunk
	wasCold   bool
	writeTime int64
	owner     cow.Owner // for writers only
}

// newDirectory returns a copy of p with lists of up to listLimit offsets.
func newDirectory(p []byte, listLimit int) *directory {
	pages := make([]*page, units(len(p), pageBytes))
	for index := range pages {
		pages[index] = newPage(p[index*pageBytes:min(len(p), (index+1)*pageBytes)], listLimit)
	}
	return directoryOf(pages, len(p))
}

func (d *directory) size() int {
	return int(unsafe.Sizeof(*d)) + cap(d.pages)*int(unsafe.Sizeof(&emptyPage)) + d.pagesSize
}

func (d *directory) page(index int) *page {
	if index < len(d.pages) && d.pages[index] != nil {
		return d.pages[index]
	}
	return &emptyPage
}

func (d *directory) chunk(index int) *chunk {
	return d.page(int(uint(index) / pageChunks)).chunk(uint(index))
}

func (d *directory) countRange(from, to int) (count int) {
	for from < to {
		if from%pageBits == 0 && to-from >= pageBits {
			count += int(d.page(from / pageBits).count)
			from += pageBits
			continue
		}
		index, lo, hi := cut(from, to, chunkBits)
		count += d.chunk(index).countRange(lo, hi)
		from += hi - lo
	}
	return count
}

func (d *directory) find(on bool, from, to int) int {
	hopeless := int32(oneIf(!on) * pageBits) // the count of a page with no such bit
	for from < to {
		if d.page(from/pageBits).count == hopeless {
			from += pageBits - from%pageBits
			continue
		}
		index, lo, hi := cut(from, to, chunkBits)
		if found := d.chunk(index).find(on, lo, hi); found >= 0 {
			return index*chunkBits + found
		}
		from += hi - lo
	}
	return -1
}

// read fills dst with the bytes from at on.
func (d *directory) read(dst []byte, at int) {
	for len(dst) > 0 {
		index, lo, hi := cut(at, at+len(dst), chunkBytes)
		d.chunk(index).read(dst[:hi-lo], lo)
		dst, at = dst[hi-lo:], at+hi-lo
	}
}

// write overwrites the bytes from at on with p.
func (d *directory) write(at int, p []byte, listLimit int) {
	for len(p) > 0 {
		index, lo, hi := cut(at, at+len(p), chunkBytes)
		d.put(index, d.chunk(index).overwritten(&d.owner, lo, p[:hi-lo], listLimit))
		p, at = p[hi-lo:], at+hi-lo
	}
}

func (d *directory) set(offset uint32, on bool) (was bool) {
	p := d.page(int(offset / pageBits))
	c := p.chunk(uint(offset / chunkBits))
	if c.isWritable(&d.owner) { // and so is its page, which put made ours
		change := c.setDense(uint16(offset), on)
		p.count += int32(change)
		d.count += change
		p.loose = true
		return on == (change == 0)
	}
	if on && c.isList() && c.count < int32(c.room) && d.owner.Owns(c.stamp) {
		change := c.insert(uint16(offset))
		p.count += int32(change)
		d.count += change
		return change == 0
	}
	if c.kind == coldKind { // even if the bit is right, so that many such writes read it only once
		d.put(int(offset/chunkBits), c.trimmed(d.owner.Stamp()))
		return d.set(offset, on)
	}
	if was = c.get(uint16(offset)); was != on {
		d.put(int(offset/chunkBits), c.flipped(&d.owner, uint16(offset), on))
	}
	return was
}

// put replaces the chunk at index.
func (d *directory) put(index int, c chunk) {
	d.replace(index, c)
	d.unpackIfLarger(index / pageChunks)
}

// replace is put that leaves the other chunks as they are.
func (d *directory) replace(index int, c chunk) {
	if c.isAbsent() && d.chunk(index).isAbsent() {
		return
	}
	p := d.writablePage(index / pageChunks)
	d.pagesSize -= p.size()
	old := p.put(uint(index%pageChunks), c)
	d.pagesSize += p.size()
	d.count += int(c.count - old.count)
	if old.data != c.data && old.isWritable(&d.owner) {
		old.block().recycle()
	}
	if p.present == 0 {
		d.pages[index/pageChunks] = nil
	}
	if c.kind == coldKind {
		d.file, d.wasCold = c.file(), true
	} else if old.kind == coldKind && p.cold == 0 {
		d.forgetUnusedFile()
	}
}

// writablePage returns the page at index, which no clone can see.
func (d *directory) writablePage(index int) *page {
	shared := d.page(index)
	if shared != &emptyPage && d.owner.Owns(shared.stamp) {
		return shared
	}
	if missing := index + 1 - len(d.pages); missing > 0 {
		d.pages = append(d.pages, make([]*page, missing)...)
	}
	p := *shared
	p.chunks, p.stamp = slices.Clone(p.chunks), d.owner.Stamp()
	d.pages[index] = &p
	d.pagesSize += p.size() - shared.size()
	return &p
}

func (d *directory) clone() *directory {
	return &directory{
		pages:     slices.Clone(d.pages),
		length:    d.length,
		count:     d.count,
		pagesSize: d.pagesSize,
		file:      d.file,
		wasCold:   d.wasCold,
		writeTime: d.writeTime,
		owner:     d.owner.Fork(),
	}
}

// keep drops the chunks before first and from end on.
func (d *directory) keep(first, end int) {
	for n, p := range d.pages {
		switch start := n * pageChunks; {
		case p == nil, first <= start && start+pageChunks <= end:
		case start+pageChunks <= first || end <= start:
			d.pages[n], d.count, d.pagesSize = nil, d.count-int(p.count), d.pagesSize-p.size()
		default:
			for slot := range slots(p.present) {
				if index := start + int(slot); index < first || end <= index {
					d.replace(index, absentChunk)
				}
			}
		}
	}
	d.forgetUnusedFile()
}

func (d *directory) release() {
	for _, p := range d.pages {
		if p == nil || !d.owner.Owns(p.stamp) {
			continue
		}
		for i := range p.chunks {
			if c := &p.chunks[i]; c.isWritable(&d.owner) {
				c.block().recycle()
			}
		}
	}
	d.owner.Leave()
}
