package ids

import (
	"slices"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// pageLen is one of the Go allocator's sizes.
const pageLen = 32 << 10

// A tape is bytes that grow at the end. Clones share its pages until one writes to them.
type tape struct {
	pages []page // all but the last are full
	len   int
}

type page struct {
	bytes []byte
	stamp cow.Stamp
}

// directoryRoom is the capacity that a full directory of n pages grows to. Doubling would cost
// the longest ids two bytes each.
func directoryRoom(n int) int { return n + n/4 + 1 }

// size allows for a directory that has just grown.
func (t *tape) size() int {
	if t.len == 0 {
		return 0
	}
	full := len(t.pages) - 1
	return full*pageLen + cap(t.pages[full].bytes) + directoryRoom(full)*int(unsafe.Sizeof(page{}))
}

// from returns the bytes from a position to the end of their page.
func (t *tape) from(position int) []byte {
	return t.pages[uint(position)/pageLen].bytes[uint(position)%pageLen:]
}

// edit is from for a writer.
func (t *tape) edit(owner *cow.Owner, position int) []byte {
	p := &t.pages[uint(position)/pageLen]
	if !owner.Owns(p.stamp) {
		cow.Copying()
		p.reallocate(owner, cap(p.bytes))
	}
	return p.bytes[uint(position)%pageLen:]
}

func (p *page) reallocate(owner *cow.Owner, room int) {
	p.bytes, p.stamp = append(slices.Grow([]byte(nil), room), p.bytes...), owner.Stamp()
}

// extend adds n bytes, or as many as fit on one page, and returns them for writing. When it
// has to allocate, it takes about spare bytes more than it needs.
func (t *tape) extend(owner *cow.Owner, n, spare int) []byte {
	used := int(uint(t.len) % pageLen)
	if used == 0 {
		if len(t.pages) == cap(t.pages) {
			t.pages = append(make([]page, 0, directoryRoom(len(t.pages))), t.pages...)
		}
		t.pages = append(t.pages, page{})
	}
	last, need := &t.pages[len(t.pages)-1], min(used+n, pageLen)
	if need > cap(last.bytes) || !owner.Owns(last.stamp) {
		last.reallocate(owner, min(need+spare, pageLen))
	}
	last.bytes, t.len = last.bytes[:need], t.len+need-used
	return last.bytes[used:]
}

func (t *tape) clone() tape { return tape{pages: slices.Clone(t.pages), len: t.len} }
