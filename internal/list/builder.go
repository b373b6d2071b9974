package list

import "sync"

// A Builder makes a list from left to right. It allocates each page once, when it knows
// the page's size.
type Builder struct {
	list *List
	// The last page is not in the list yet.
	last        [pageSize]byte
	used, count int
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder starts an empty list.
func NewBuilder() *Builder {
	b := builders.Get().(*Builder)
	b.list = new(List)
	return b
}

// Add copies an element to the right end.
func (b *Builder) Add(element []byte) {
	size := encodedSize(element)
	if b.used+size > pageSize {
		b.closePage()
	}
	if size > pageSize {
		b.list.Push(Right, element)
		return
	}
	encode(b.last[b.used:b.used+size], element)
	b.used, b.count = b.used+size, b.count+1
}

func (b *Builder) closePage() {
	if b.count == 0 {
		return
	}
	l, p, size := b.list, &b.list.only[0], b.used
	if length := l.Len(); length > 0 {
		p = l.addPage(len(l.pages()))
		p.first = length
	}
	if !isLoose(size, pageSize) {
		size = pageSize
	}
	l.reallocate(p, size, Right)
	p.buffer, p.count = append(p.buffer, b.last[:b.used]...), int32(b.count)
	b.used, b.count = 0, 0
}

// Finish returns the list. The Builder must not be used again.
func (b *Builder) Finish() *List {
	b.closePage()
	l := b.list
	b.list = nil
	builders.Put(b)
	return l
}
