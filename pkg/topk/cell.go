package topk

import "math"

// A cell is the fingerprint of its holder, and then its count.
type cell [cellSize]byte

func (c *cell) load() (holder, count uint32) { return le.Uint32(c[:]), le.Uint32(c[4:]) }
func (c *cell) store(holder, count uint32)   { le.PutUint64(c[:], uint64(holder)|uint64(count)<<32) }

// add returns the item's count there, which is zero if another item keeps the cell.
func (c *cell) add(d *decayer, fingerprint, n uint32) (own uint32) {
	holder, count := c.load()
	if holder != fingerprint && count > 0 {
		if count, n = d.decrement(count, n); count > 0 {
			c.store(holder, count)
			return 0
		}
	}
	count += min(n, math.MaxUint32-count)
	c.store(fingerprint, count)
	return count
}

// addToCells returns the item's highest count.
func (s *Sketch) addToCells(item []byte, fingerprint, n uint32) (most uint32) {
	for offset := range s.cells.Cells(item) {
		most = max(most, (*cell)(s.cells.Edit(offset)).add(&s.decayer, fingerprint, n))
	}
	return most
}

// addOne is addToCells for one occurrence.
// The processor cannot guess the random draw, so it has no branch on that.
func (s *Sketch) addOne(item []byte, fingerprint uint32) (most uint32) {
	const large = knownPowers - 1
	d := &s.decayer
	for offset := range s.cells.Cells(item) {
		if !s.cells.Editable(offset) {
			s.cells.Edit(offset)
		}
		c := (*cell)(s.cells.View(offset))
		holder, count := c.load()
		if holder == fingerprint || count == 0 {
			count += oneIf(count < math.MaxUint32)
			c.store(fingerprint, count)
			most = max(most, count)
			continue
		}
		draw := drawAt(d.state + stride)
		if draw >= d.taking[large] { // only so high a draw can take from a large count
			most = max(most, c.add(d, fingerprint, 1))
			continue
		}
		d.state += stride
		count -= oneIf(draw >= d.taking[(count|-oneIf(count > large))%knownPowers])
		won := oneIf(count == 0)
		c.store(holder^(holder^fingerprint)&-won, count|won)
		most = max(most, won)
	}
	return most
}

func oneIf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
