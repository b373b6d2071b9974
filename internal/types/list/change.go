package list

import "bytes"

// Push adds the elements at one end, one after another.
func (l *List) Push(end End, elements ...[]byte) {
	if p := &l.only[0]; l.spine == nil && cap(p.buffer) == 0 && len(elements) > 1 {
		l.reallocate(p, min(Cost(elements...), pageSize), end)
	}
	for _, element := range elements {
		size, p := encodedSize(element), &l.pages()[l.outermost(end)]
		if p.used()+size > pageSize {
			p = l.extend(end, size)
		} else if p.room(end) < size || !l.owns(p) {
			l.makeRoom(p, end, size)
		}
		p.push(end, element, size)
	}
}

// Cost returns about the memory that adding the elements takes.
func Cost(elements ...[]byte) (size int) {
	for _, element := range elements {
		size += encodedSize(element)
	}
	return size
}

// extend returns an empty page at one end, with room for size bytes.
func (l *List) extend(end End, size int) *page {
	l.needSpine()
	p := &l.pages()[l.outermost(end)]
	if p.count > 0 {
		l.tighten(p)
		first := p.first + int(end)*int(p.count)
		p = l.addPage(int(end) * len(l.pages()))
		p.first = first
	}
	l.reallocate(p, max(size, pageSize), end)
	return p
}

// Drop removes n elements, at most all, at one end.
func (l *List) Drop(end End, n int) {
	for n > 0 {
		i := l.outermost(end)
		p := &l.pages()[i]
		if n < int(p.count) || len(l.pages()) == 1 {
			p.drop(end, n)
			break
		}
		n -= int(p.count)
		l.discard(p)
		l.removePages(i, i+1)
	}
	l.shrink()
}

// Set replaces the element with an index from 0 up to Len.
func (l *List) Set(index int, element []byte) { l.splice(index, 1, element) }

// Insert adds an element that will have the given index, from 0 to Len.
func (l *List) Insert(index int, element []byte) {
	if index == l.Len() {
		l.Push(Right, element)
	} else {
		l.splice(index, 0, element)
	}
}

// splice puts element in the place of one element or none.
func (l *List) splice(index, replaced int, element []byte) {
	i, within := l.locate(index)
	p, size := &l.pages()[i], encodedSize(element)
	from := p.offset(within)
	to := from
	if replaced > 0 {
		_, to = after(p.data(), from)
	}
	growth := size - (to - from)
	if p.used()+growth > pageSize || p.used() > pageSize {
		l.split(i, within, replaced, element)
		return
	}
	l.makeRoom(p, Right, max(growth, 0))
	if growth != 0 {
		tail := p.data()[to:]
		p.buffer = append(p.buffer[:int(p.start)+from+size], tail...)
	}
	encode(p.data()[from:from+size], element)
	if p.count += int32(1 - replaced); replaced == 0 || growth < 0 {
		l.mend(i, i+1)
	}
}

// split is splice for when the result is not one page: the element gets its own, between
// two parts of the old one.
func (l *List) split(i, within, replaced int, element []byte) {
	l.addPage(i + 1)
	l.addPage(i + 1)
	pages := l.pages()
	head, middle, tail := &pages[i], &pages[i+1], &pages[i+2]
	if within == 0 { // a long element is kept rather than copied
		*head, *tail = *tail, *head
		tail.drop(Left, replaced)
	} else {
		*tail = *head
		tail.drop(Left, within+replaced)
		l.spine.bytes += cap(tail.buffer) // until it stops sharing the buffer, just below
		l.reallocate(tail, tail.used(), Right)
		head.drop(Right, int(head.count)-within)
	}
	size := encodedSize(element)
	l.reallocate(middle, size, Right)
	middle.push(Right, element, size)
	l.tighten(head)
	l.tighten(tail)
	l.mend(i, i+3)
}

// Remove deletes up to limit elements that equal target, nearest to one end first, and counts them.
func (l *List) Remove(from End, target []byte, limit int) (removed int) {
	pages := l.pages()
	low, high := len(pages), 0
	for i := l.outermost(from); i >= 0 && i < len(pages) && removed < limit; i += 1 - 2*int(from) {
		if n := l.removeIn(&pages[i], from, target, limit-removed); n > 0 {
			removed, low, high = removed+n, min(low, i), max(high, i+1)
		}
	}
	if removed > 0 {
		l.mend(low, high)
	}
	return removed
}

func (l *List) removeIn(p *page, from End, target []byte, limit int) (removed int) {
	var element []byte
	data := p.data()
	for at, n := int(from)*len(data), p.count; n > 0 && removed < limit; n-- {
		start, end := at, at
		if from == Left {
			element, end = after(data, at)
			at = end
		} else {
			element, start = before(data, at)
			at = start
		}
		if bytes.Equal(element, target) {
			l.makeRoom(p, Right, 0)
			p.cut(start, end)
			data, at, removed = p.data(), start, removed+1
		}
	}
	return removed
}
