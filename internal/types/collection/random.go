package collection

import (
	"math/bits"
	"math/rand/v2"

	"github.com/bitloom/bitloom/internal/store/table"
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
	case c.large == nil:
		c.packed.choose(c.Len()-live, count, func(at int) {
			e, _ := c.packed.entry(at)
			visit(e)
		})
	case count == 1:
		c.Draw(now, func(e Entry) bool {
			visit(e)
			return false
		})
	case count < live/sparse && live > c.Len()/sparse:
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

// choose visits, in order, the offsets of count entries from the first on. It is Floyd's
// algorithm, which needs one random number for each.
func (p packed) choose(first, count int, visit func(at int)) {
	n := p.count()
	chosen := append(make([]uint64, 0, 16), make([]uint64, n/64+1)...)
	for last := n - count; last < n; last++ {
		i := first + rand.IntN(last-first+1)
		if chosen[i/64]>>(i%64)&1 != 0 {
			i = last
		}
		chosen[i/64] |= 1 << (i % 64)
	}
	at, index := headerLen, 0
	for i, word := range chosen {
		for ; word != 0; word &= word - 1 {
			next := i*64 + bits.TrailingZeros64(word)
			at, index = p.skip(at, next-index), next
			visit(at)
		}
	}
}

func (p packed) draw(now int64, yield func(Entry) bool) {
	offsets := make([]int32, 0, 128)
	for at := headerLen; at < len(p); at = p.skip(at, 1) {
		offsets = append(offsets, int32(at))
	}
	for {
		if e, _ := p.entry(int(offsets[rand.IntN(len(offsets))])); !e.Expired(now) && !yield(e) {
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
	if c.large == nil && count > 0 {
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
	old, offsets := *p, make([]int, 0, 16)
	old.choose(0, count, func(at int) { offsets = append(offsets, at) })
	gap, rest := offsets[0], offsets[0] // the bytes between are gone
	for _, at := range offsets {
		e, next := old.entry(at)
		visit(e.Name)
		gap, rest = gap+copy(old[gap:], old[rest:at]), next
	}
	p.splice(gap, rest, 0)
	p.addToCount(-count)
}
