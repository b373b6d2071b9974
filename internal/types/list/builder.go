package list

import (
	"github.com/bitloom/bitloom/internal/base/scratch"
)

// A Builder makes a list from left to right. It allocates each page once, when it knows
// the page's size.
type Builder struct {
	list *List
	// The last page is not in the list yet.
	last        [pageSize]byte
	used, count int
}

var builders scratch.Pool[Builder]

// NewBuilder starts an empty list.
func NewBuilder() *Builder {
	b := builders.Get()
	b.list = new(List)
	return b
}

// Size is about the memory that the list takes so far.
func (b *Builder) Size() int { return b.list.Size() + b.used }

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

// AddListpackRun adds the short strings with which some entries of Redis's listpack begin, as far
// as they fit the page. They differ from a page's elements only in their first and last bytes.
func (b *Builder) AddListpackRun(entries []byte) (size, count int) {
	const tag, longest, copiedAtOnce = 0x80, 63, 256
	room := b.last[b.used:]
	entries = entries[:min(len(entries), len(room))]
	for copied := 0; size < len(entries); count++ {
		n := entries[size] - tag
		last := size + 1 + int(n)
		if n > longest || last >= len(entries) || entries[last] != n+1 {
			break
		}
		if last >= copied {
			copied += copy(room[copied:], entries[copied:min(copied+copiedAtOnce, len(entries))])
		}
		room[size], room[last], size = n, n, last+1
	}
	b.used, b.count = b.used+size, b.count+count
	return size, count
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
