package table

import "math/rand/v2"

// Random returns an entry of a table that is not empty. All are about equally likely.
func (t *Table) Random() Entry {
	for {
		s := t.segmentOf(rand.Uint64())
		if s.count == 0 {
			continue
		}
		// Segments of every depth hold keys in proportion to their share of the
		// hashes, so only the choice within one has to be made fair.
		for {
			g, slot := &s.groups[rand.IntN(len(s.groups))], rand.IntN(groupSlots)
			if g.tag(slot)&usedBit != 0 {
				return s.entry(g, slot)
			}
		}
	}
}
