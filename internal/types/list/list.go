// Package list is a sequence of byte strings that is quick at both ends.
//
// Elements are packed in pages of 4 KiB, so the collector sees one pointer for hundreds
// of them. A short list is a single page of about the size that it needs. A longer one
// has a spine: a directory of pages that know their positions, so that an index is a
// binary search and a walk of at most half a page. Clones copy the spine and share the
// pages until they write to them.
package list

import (
	"sort"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/simd"
	"github.com/bitloom/bitloom/internal/types/value"
)

// An End is a side of a list. Index zero is on the Left.
type End int

// The two ends.
const (
	Left End = iota
	Right
)

// A List holds copies of its elements. Those that it hands out are valid until it next
// changes, and must not be handed back to it. The zero value is empty.
type List struct {
	only  [1]page // unless there is a spine
	spine *spine
}

func (l *List) pages() []page {
	if l.spine == nil {
		return l.only[:]
	}
	return l.spine.slots[l.spine.head:]
}

// outermost returns the index of the page at one end.
func (l *List) outermost(end End) int { return int(end) * (len(l.pages()) - 1) }

// Len returns the number of elements.
func (l *List) Len() int {
	pages := l.pages()
	last := &pages[len(pages)-1]
	return last.first + int(last.count) - pages[0].first
}

// locate returns the page of an element, and its index there.
func (l *List) locate(index int) (i, within int) {
	pages := l.pages()
	position := pages[0].first + index
	if index >= int(pages[0].count) {
		i = sort.Search(len(pages), func(i int) bool { return pages[i].first > position }) - 1
	}
	return i, position - pages[i].first
}

// At returns the element with an index from 0 up to Len.
func (l *List) At(index int) []byte {
	i, within := l.locate(index)
	p := &l.pages()[i]
	element, _ := after(p.data(), p.offset(within))
	return element
}

// Peek returns the element at one end of a list that is not empty.
func (l *List) Peek(end End) (element []byte) {
	if data := l.pages()[l.outermost(end)].data(); end == Left {
		element, _ = after(data, 0)
	} else {
		element, _ = before(data, len(data))
	}
	return element
}

// All yields the elements from left to right.
func (l *List) All(yield func([]byte) bool) { l.Walk(Left, 0, l.Len(), yield) }

// Walk passes over skip elements at one end, and yields the next count going inwards.
func (l *List) Walk(from End, skip, count int, yield func([]byte) bool) {
	if count = min(count, l.Len()-skip); count <= 0 {
		return
	}
	var element []byte
	if pages := l.pages(); from == Left {
		i, within := l.locate(skip)
		for at := pages[i].offset(within); count > 0; i, at = i+1, 0 {
			for data := pages[i].data(); at < len(data) && count > 0; count-- {
				if element, at = after(data, at); !yield(element) {
					return
				}
			}
		}
	} else {
		i, within := l.locate(l.Len() - 1 - skip)
		for at := pages[i].offset(within + 1); count > 0; count-- {
			if at == 0 {
				i, at = i-1, pages[i-1].used()
			}
			if element, at = before(pages[i].data(), at); !yield(element) {
				return
			}
		}
	}
}

// Size implements value.Object.
func (l *List) Size() int {
	size := int(unsafe.Sizeof(*l)) + cap(l.only[0].buffer)
	if s := l.spine; s != nil {
		size += int(unsafe.Sizeof(*s)) + cap(s.slots)*int(unsafe.Sizeof(page{})) + s.bytes
	}
	return size
}

// Clone implements value.Object.
func (l *List) Clone() value.Object {
	if s := l.spine; s != nil {
		return &List{spine: &spine{slots: append([]page(nil), l.pages()...), bytes: s.bytes, owner: s.owner.Fork()}}
	}
	clone := &List{only: l.only}
	clone.only[0].moveTo(allocate(l.only[0].used()), Right)
	return clone
}

// Release implements value.Object.
func (l *List) Release() {
	const mostRecycled = 256
	pages := l.pages()
	for i := range pages[:min(len(pages), mostRecycled)] {
		l.recycle(&pages[i])
	}
	if l.spine != nil {
		l.spine.owner.Leave()
	}
	*l = List{}
}

// Prefetch starts loading both ends of a short list. Those of a long one are in use or don't matter.
func (l *List) Prefetch() {
	if data := l.only[0].data(); len(data) > 0 {
		simd.Prefetch(&data[0])
		simd.Prefetch(&data[len(data)-1])
	}
}
