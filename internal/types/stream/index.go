package stream

import (
	"slices"
	"sort"
	"strings"
	"unsafe"

	"github.com/bitloom/bitloom/internal/base/cow"
)

// pageLen is the most items in a page of an index.
const pageLen = 128

// A ledger is what all the parts of one stream share: who may change them, and their size.
type ledger struct {
	owner cow.Owner
	bytes int
}

func sizeOf[T any](s []T) int { return cap(s) * int(unsafe.Sizeof(*new(T))) }

// A part is a slice that clones share until one of them writes to it.
type part[T any] struct {
	items []T
	stamp cow.Stamp
}

// reallocate gives the part a slice of its own, with the given capacity or a little more.
func (p *part[T]) reallocate(l *ledger, capacity int) {
	items := append(slices.Grow([]T(nil), capacity), p.items...)
	l.bytes += sizeOf(items) - sizeOf(p.items)
	p.items, p.stamp = items, l.owner.Stamp()
}

// own makes the part writable.
func (p *part[T]) own(l *ledger) {
	if !l.owner.Owns(p.stamp) {
		cow.Copying()
		p.reallocate(l, len(p.items))
	}
}

// grow makes the part writable, with room for n more items.
func (p *part[T]) grow(l *ledger, n int) {
	if p.own(l); len(p.items)+n > cap(p.items) {
		p.reallocate(l, len(p.items)+max(n, len(p.items)))
	}
}

func (p *part[T]) insert(l *ledger, at int, item T) {
	p.grow(l, 1)
	p.items = slices.Insert(p.items, at, item)
}

// remove needs a part that is writable.
func (p *part[T]) remove(l *ledger, from, to int) {
	const negligible = 16
	if p.items = slices.Delete(p.items, from, to); cap(p.items) > 4*len(p.items)+negligible {
		p.reallocate(l, len(p.items))
	}
}

type ordered[K any] interface{ Compare(other K) int }

// A name is the key of a group, a consumer, a producer or an idempotent ID.
type name string

func (n name) Compare(other name) int { return strings.Compare(string(n), string(other)) }

// nameView returns a name that is only for looking up, because it shares the bytes.
func nameView(p []byte) name { return name(unsafe.String(unsafe.SliceData(p), len(p))) }

type item[K, V any] struct {
	value V
	key   K
}

// An index is a sorted map: a directory of pages, of which none is empty. Its values may hold
// indexes in turn. A pointer to a value is valid until the index next changes.
type index[K ordered[K], V any] struct {
	pages part[part[item[K, V]]]
	count int
}

// A position is that of an item in an index, or of the place just outside either end.
type position struct{ page, slot int }

// at returns nil outside the index. The item is only for reading.
func (x *index[K, V]) at(p position) *item[K, V] {
	if p.page < 0 || p.page >= len(x.pages.items) {
		return nil
	}
	return &x.pages.items[p.page].items[p.slot]
}

func (x *index[K, V]) next(p position) position {
	if p.slot+1 < len(x.pages.items[p.page].items) {
		return position{p.page, p.slot + 1}
	}
	return position{p.page + 1, 0}
}

func (x *index[K, V]) previous(p position) position {
	switch {
	case p.slot > 0:
		return position{p.page, p.slot - 1}
	case p.page == 0:
		return position{page: -1}
	}
	return position{p.page - 1, len(x.pages.items[p.page-1].items) - 1}
}

func (x *index[K, V]) end() position  { return position{page: len(x.pages.items)} }
func (x *index[K, V]) last() position { return x.previous(x.end()) }

// search returns the position of the first item whose key is not less than key.
func (x *index[K, V]) search(key K) (p position, found bool) {
	if last := x.at(x.last()); last == nil || last.key.Compare(key) < 0 {
		return x.end(), false
	}
	pages := x.pages.items
	p.page = sort.Search(len(pages)-1, func(i int) bool { return pages[i].items[len(pages[i].items)-1].key.Compare(key) >= 0 })
	items := pages[p.page].items
	p.slot = sort.Search(len(items)-1, func(i int) bool { return items[i].key.Compare(key) >= 0 })
	return p, items[p.slot].key.Compare(key) == 0
}

// floor returns the position of the last item whose key is not greater than key.
func (x *index[K, V]) floor(key K) position {
	p, found := x.search(key)
	if !found {
		return x.previous(p)
	}
	return p
}

// get returns a value for reading, or nil.
func (x *index[K, V]) get(key K) *V {
	if p, found := x.search(key); found {
		return &x.at(p).value
	}
	return nil
}

// edit returns a value for changing, or nil.
func (x *index[K, V]) edit(l *ledger, key K) *V {
	if p, found := x.search(key); found {
		return x.editAt(l, p)
	}
	return nil
}

func (x *index[K, V]) editAt(l *ledger, p position) *V {
	return &x.ownPage(l, p.page).items[p.slot].value
}

func (x *index[K, V]) ownPage(l *ledger, i int) *part[item[K, V]] {
	x.pages.own(l)
	x.pages.items[i].own(l)
	return &x.pages.items[i]
}

// insert adds a key that the index lacks, and returns its value for changing.
func (x *index[K, V]) insert(l *ledger, key K, value V) *V {
	p, _ := x.search(key)
	switch last := x.last(); {
	case p == x.end() && last.page >= 0 && last.slot+1 < pageLen:
		p = position{last.page, last.slot + 1}
	case p == x.end(): // most keys come in order, and so leave full pages behind
		x.addPage(l, p.page, nil)
	case len(x.pages.items[p.page].items) == pageLen:
		x.addPage(l, p.page+1, x.pages.items[p.page].items[pageLen/2:])
		x.ownPage(l, p.page).remove(l, pageLen/2, pageLen)
		p = position{p.page + p.slot/(pageLen/2), p.slot % (pageLen / 2)}
	}
	page := x.ownPage(l, p.page)
	if n := len(page.items); n == cap(page.items) {
		page.reallocate(l, min(2*n+1, pageLen))
	}
	page.insert(l, p.slot, item[K, V]{value, key})
	x.count++
	return &page.items[p.slot].value
}

func (x *index[K, V]) addPage(l *ledger, at int, items []item[K, V]) {
	page := part[item[K, V]]{slices.Clone(items), l.owner.Stamp()}
	l.bytes += sizeOf(page.items)
	x.pages.insert(l, at, page)
}

// remove deletes a key that the index has.
func (x *index[K, V]) remove(l *ledger, key K) {
	p, _ := x.search(key)
	x.removeAt(l, p)
}

// removeAt returns the new position of the item that followed.
func (x *index[K, V]) removeAt(l *ledger, p position) position {
	x.count--
	page := x.ownPage(l, p.page)
	switch page.remove(l, p.slot, p.slot+1); len(page.items) {
	case 0:
		l.bytes -= sizeOf(page.items)
		x.pages.remove(l, p.page, p.page+1)
	case p.slot:
		return position{p.page + 1, 0}
	}
	return p
}

// from visits the items from a position on, for reading, until visit returns false.
func (x *index[K, V]) from(p position, visit func(K, *V) bool) {
	for it := x.at(p); it != nil && visit(it.key, &it.value); it = x.at(p) {
		p = x.next(p)
	}
}

func (x *index[K, V]) all(yield func(K, *V) bool) { x.from(position{}, yield) }

// size returns the bytes of the directory and the pages.
func (x *index[K, V]) size() int {
	size := sizeOf(x.pages.items)
	for _, page := range x.pages.items {
		size += sizeOf(page.items)
	}
	return size
}
