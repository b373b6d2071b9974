package list

import (
	"slices"

	"github.com/bitloom/bitloom/internal/base/cow"
	"github.com/bitloom/bitloom/internal/base/invariants"
)

// A spine is the directory of a long list. Between changes no page in it is empty, and
// any two neighbours away from the ends would overflow one page.
type spine struct {
	slots []page // the pages start at head; there is room on either side
	head  int
	bytes int // the capacity of the pages
	owner cow.Owner
}

func (l *List) owns(p *page) bool { return l.spine == nil || l.spine.owner.Owns(p.stamp) }

// reallocate gives p a buffer of its own, with all the room at one end.
func (l *List) reallocate(p *page, size int, end End) {
	if !l.owns(p) {
		cow.Copying()
	}
	buffer := allocate(size)
	if s := l.spine; s != nil {
		s.bytes += cap(buffer) - cap(p.buffer)
		p.stamp = s.owner.Stamp()
	}
	p.moveTo(buffer, end)
}

// refit is reallocate for a page whose buffer no other page of l has.
func (l *List) refit(p *page, size int, end End) {
	old := *p
	l.reallocate(p, size, end)
	l.recycle(&old)
}

// recycle gives up the buffer of a page, unless a clone can see it.
func (l *List) recycle(p *page) {
	if cap(p.buffer) == pageSize && l.owns(p) {
		invariants.Poison(p.buffer)
		freePages.Put((*[pageSize]byte)(p.buffer[:pageSize]))
	}
}

// makeRoom makes p writable, with need bytes free at one end.
func (l *List) makeRoom(p *page, end End, need int) {
	switch size := p.used() + need; {
	case !l.owns(p) || size > cap(p.buffer):
		l.refit(p, max(size, min(size+p.used()/2, pageSize)), end)
	case p.room(end) < need:
		p.moveTo(p.buffer, end)
	}
}

func isLoose(used, capacity int) bool { return used < capacity-capacity/4 }

// tighten gives back the room of a page that will not soon grow.
func (l *List) tighten(p *page) {
	if isLoose(p.used(), cap(p.buffer)) {
		l.refit(p, p.used(), Right)
	}
}

func (l *List) needSpine() *spine {
	if l.spine == nil {
		l.spine = &spine{slots: append(make([]page, 0, 4), l.only[0]), bytes: cap(l.only[0].buffer)}
		l.spine.slots[0].stamp, l.only[0] = l.spine.owner.Stamp(), page{}
	}
	return l.spine
}

// addPage inserts an empty page at index i and returns it. Other pages may move.
func (l *List) addPage(i int) *page {
	s, pages := l.needSpine(), l.pages()
	if i == 0 && s.head == 0 || i > 0 && len(s.slots) == cap(s.slots) {
		s.centre(pages)
	}
	if i == 0 {
		s.head--
	} else {
		s.slots = slices.Insert(s.slots, s.head+i, page{})
	}
	return &s.slots[s.head+i]
}

// centre leaves room in proportion on both sides of the pages.
func (s *spine) centre(pages []page) {
	slots, margin := s.slots[:cap(s.slots)], len(pages)/4+1
	if size := len(pages) + 2*margin; len(slots) < size || len(slots) > 2*size {
		slots = make([]page, size)
	}
	s.head = (len(slots) - len(pages)) / 2
	s.slots = slots[:s.head+len(pages)]
	copy(s.slots[s.head:], pages)
	clear(slots[:s.head])
	clear(slots[len(s.slots):])
}

// discard empties a page for removePages.
func (l *List) discard(p *page) {
	l.spine.bytes -= cap(p.buffer)
	l.recycle(p)
	*p = page{}
}

// removePages closes the gap of discarded pages, by moving whichever side is shorter.
func (l *List) removePages(from, to int) {
	s, pages := l.spine, l.pages()
	if from < len(pages)-to {
		copy(pages[to-from:], pages[:from])
		clear(pages[:to-from])
		s.head += to - from
	} else {
		s.slots = slices.Delete(s.slots, s.head+from, s.head+to)
	}
	if pages = l.pages(); cap(s.slots) > 4*len(pages)+8 {
		s.centre(pages)
	}
}

// mend restores the spine's rules after the pages from one index up to another have changed.
func (l *List) mend(from, to int) {
	if l.spine != nil {
		pages := l.pages()
		from, to = max(from-1, 0), min(to+1, len(pages))
		kept := from
		for i := from + 1; i < to; i++ {
			if !l.merge(&pages[kept], &pages[i]) {
				kept++
				pages[kept], pages[i] = pages[i], pages[kept]
			}
		}
		if kept+1 < to {
			l.removePages(kept+1, to)
		}
		l.renumber(from, kept+1)
	}
	l.shrink()
}

// merge moves the elements of next to p and discards it, if they fit.
func (l *List) merge(p, next *page) bool {
	switch {
	case p.count == 0:
		*p, *next = *next, *p
	case next.count == 0:
	case p.used()+next.used() <= pageSize:
		l.makeRoom(p, Right, next.used())
		p.buffer, p.count = append(p.buffer, next.data()...), p.count+next.count
	default:
		return false
	}
	l.discard(next)
	return true
}

// renumber sets the positions of some pages, and of all on whichever side is shorter.
func (l *List) renumber(from, to int) {
	pages := l.pages()
	if from < len(pages)-to {
		for i := to - 1; i >= 0; i-- {
			pages[i].first = pages[i+1].first - int(pages[i].count)
		}
		return
	}
	for i := max(from, 1); i < len(pages); i++ {
		pages[i].first = pages[i-1].first + int(pages[i-1].count)
	}
}

// shrink makes a list that has lost most of its one page short again.
func (l *List) shrink() {
	const negligible = 256
	pages := l.pages()
	if p := pages[0]; len(pages) == 1 && p.used() <= min(cap(p.buffer), pageSize)/4 && cap(p.buffer) > negligible {
		p.moveTo(allocate(p.used()), Right)
		l.Release()
		l.only[0] = p
	}
}
