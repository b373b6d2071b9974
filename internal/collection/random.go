package collection

import (
	"math/rand/v2"

	"github.com/bitloom/bitloom/internal/table"
)

// sparse is the share of a large collection below which guessing finds too little,
// and above which guessing finds the same entries too often.
const sparse = 16

// Draw yields entries that have not expired at the given time, each chosen afresh,
// for as long as yield wants more. There must be one.
func (c *Collection) Draw(now int64, yield func(Entry) bool) {
	switch {
	case c.large == nil:
		c.packed.draw(now, yield)
	case c.Live(now) > c.Len()/sparse:
		c.large.draw(now, func(e Entry, _ table.Entry) bool { return yield(e) })
	default:
		var live []Entry
		for e := range c.All {
			if !e.Expired(now) {
				live = append(live, e)
			}
		}
		for more := true; more; {
			more = yield(live[rand.IntN(len(live))])
		}
	}
}

// Sample visits count different entries out of those that are Live at the given time.
func (c *Collection) Sample(now int64, count int, visit func(Entry)) {
	live := c.Live(now)
	switch {
	case count == 0:
	case count == 1:
		c.Draw(now, func(e Entry) bool {
			visit(e)
			return false
		})
	case c.large != nil && count < live/sparse && live > c.Len()/sparse:
		seen := make(map[table.Entry]struct{}, count)
		c.large.draw(now, func(e Entry, place table.Entry) bool {
			if _, again := seen[place]; !again {
				seen[place] = struct{}{}
				visit(e)
			}
			return len(seen) < count
		})
	default:
		for e := range c.All {
			if e.Expired(now) {
				continue
			}
			if rand.IntN(live) < count {
				visit(e)
				count--
			}
			if live--; count == 0 {
				return
			}
		}
	}
}

func (p packed) draw(now int64, yield func(Entry) bool) {
	f, offsets := p.form(), make([]int32, 0, 128)
	if !f.integers() {
		for at := headerLen; at < len(p); {
			offsets = append(offsets, int32(at))
			_, end := p.span(at)
			at = p.skipRest(f, end)
		}
	}
	for {
		at := rand.IntN(p.count())
		if f.integers() {
			at = headerLen + at*f.width()
		} else {
			at = int(offsets[at])
		}
		if e, _ := p.entry(at); !e.Expired(now) && !yield(e) {
			return
		}
	}
}

func (l *large) draw(now int64, yield func(e Entry, place table.Entry) bool) {
	for {
		which := texts
		if rand.IntN(l.len()) < l.tables[ids].Len() {
			which = ids
		}
		place := l.tables[which].Random()
		if e := l.entry(which, place); !e.Expired(now) && !yield(e, place) {
			return
		}
	}
}

// Pop removes count members of a set, which must have so many, chosen at random.
// It shows each to visit just before it goes.
func (c *Collection) Pop(count int, visit func(Name)) {
	if c.large == nil && count > 1 {
		c.packed.pop(count, visit)
		return
	}
	for range count {
		c.Sample(0, 1, func(e Entry) {
			visit(e.Name)
			c.Remove(e.Name)
		})
	}
}

// pop takes one pass, however many members go.
func (p *packed) pop(count int, visit func(Name)) {
	kept, left := headerLen, p.count()
	p.addToCount(-count)
	for at := headerLen; at < len(*p); left-- {
		e, next := p.entry(at)
		if rand.IntN(left) < count {
			visit(e.Name)
			count--
		} else {
			kept += copy((*p)[kept:], (*p)[at:next])
		}
		at = next
	}
	p.splice(kept, len(*p), 0)
}
