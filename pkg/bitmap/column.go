package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// A row is the ids of one column that are in some set, as plain bits.
type row struct {
	bits  []byte
	count int
}

// A mask is the ids of one column that count towards an answer.
type mask struct {
	bits   []byte // nil if all do
	counts []int
}

// A column is one goroutine's view of up to 65,536 ids, across all the bitmaps of a sweep.
// They are either those of one chunk, or those that a sheet has gathered from sparse ones.
type column struct {
	*plan
	worker *worker
	totals []int
	width  int      // of every row, in bytes
	chunks []*chunk // nil while the rows are the sheet's
	sheet  sheet
	masks  []mask
	unread int      // the chunk after the last that was read
	loaded int      // the half of a chunk after the last that was asked for
	blocks []*block // the question's rooms, and then the masks'
}

// walk is one goroutine's share of a sweep.
func (p *plan) walk(w *worker, columns columns, totals []int) {
	c := &column{plan: p, worker: w, totals: totals, sheet: sheet{plan: p}, blocks: make([]*block, p.rooms+p.answers+1)}
	defer c.release()
	count := p.start()
	flush := func() {
		if c.openSheet() {
			count(c)
		}
		c.sheet.clear()
	}
	for index, chunks := range columns {
		w.spend(len(chunks) * listCost)
		switch ids := p.idsIn(chunks); {
		case ids == 0:
		case ids <= p.sparseIDs():
			if c.sheet.used+ids > p.sheetIDs() {
				flush()
			}
			c.sheet.gather(w, chunks)
		case c.openChunks(index, chunks):
			count(c)
		}
	}
	flush()
}

// idsIn returns the sum of the sources' counts, or zero if the filter leaves none.
func (p *plan) idsIn(chunks []*chunk) (ids int) {
	if p.filtered && chunks[p.sources].count == 0 {
		return 0
	}
	for _, c := range chunks[:p.sources] {
		ids += int(c.count)
	}
	return ids
}

func (c *column) release() {
	for _, b := range c.blocks {
		if b != nil {
			b.recycle()
		}
	}
	c.sheet.release()
}

// openChunks and openSheet report whether any of the ids count.
func (c *column) openChunks(index int, chunks []*chunk) bool {
	c.unread, c.loaded = 0, 0
	c.chunks, c.width = chunks, wholeStrips(min(chunkBytes, c.length-index*chunkBytes))
	return c.findMasks()
}

func (c *column) openSheet() bool {
	c.chunks, c.width = nil, wholeStrips(units(c.sheet.used, 8))
	return c.width > 0 && c.findMasks()
}

func wholeStrips(bytes int) int { return units(bytes, simd.FunnelStrip) * simd.FunnelStrip }

func (c *column) findMasks() bool {
	c.masks = c.masks[:0]
	var filter row
	if c.filtered {
		if filter = c.maskRow(0); filter.count == 0 {
			return false
		}
	}
	if !c.split {
		c.masks = append(c.masks, mask{filter.bits, c.totals})
		return true
	}
	for answer := range c.answers {
		i := answer + oneIf(c.filtered)
		part := c.maskRow(i)
		if c.filtered && part.count > 0 {
			part = c.combine(c.rooms+i, simd.And, part, filter)
		}
		if part.count > 0 {
			c.masks = append(c.masks, mask{part.bits, c.totals[answer*c.counts:]})
		}
	}
	return len(c.masks) > 0
}

func (c *column) maskRow(i int) row {
	if c.chunks == nil {
		return c.sheet.row(len(c.rows)+i, c.width)
	}
	return c.plain(c.chunks[c.sources+i], c.rooms+i)
}

// room returns memory for a row, with arbitrary contents.
func (c *column) room(i int) *block {
	if c.blocks[i] == nil {
		c.blocks[i] = newBlock()
	}
	return c.blocks[i]
}

func (c *column) empty() row { return row{bits: zeros[:c.width]} }

// read returns one of the question's rows. It may use the room, and must not be written to.
func (c *column) read(i, room int) row {
	if c.chunks == nil {
		return c.sheet.row(i, c.width)
	}
	w, days := c.worker, c.chunks[c.rows[i].from:c.rows[i].to]
	c.unread = c.rows[i].to
	w.operands = w.operands[:0]
	if c.unread < len(c.chunks) {
		c.chunks[c.unread].prefetchOffsets()
	}
	for _, day := range days {
		if day.count > 0 {
			w.operands = append(w.operands, day)
		}
	}
	w.spend(len(w.operands) * c.width)
	switch len(w.operands) {
	case 0:
		return c.empty()
	case 1:
		return c.plain(w.operands[0], room)
	}
	union, bits := w.merge(&w.result, simd.Or, w.operands), c.room(room)[:c.width]
	union.read(bits, 0)
	return row{bits, int(union.count)}
}

func (c *column) plain(source *chunk, room int) row {
	if source.count == 0 {
		return c.empty()
	}
	return row{source.bytes(c.room(room))[:c.width], int(source.count)}
}

// combine applies op to two rows. Only the first may be in the room that takes the result.
func (c *column) combine(room int, op simd.BoolOp, a, b row) row {
	bits := c.room(room)[:c.width]
	c.spendPasses(1)
	return row{bits, simd.BooleanAhead(op, bits, a.bits, b.bits, c.upcoming())}
}

// add counts the ids of r at one place in every answer.
func (c *column) add(place int, r row) {
	if r.count == 0 {
		return
	}
	for _, m := range c.masks {
		if m.bits == nil {
			m.counts[place] += r.count
		} else {
			m.counts[place] += simd.CountCommon(r.bits, m.bits)
			c.spendPasses(1)
		}
	}
}

// spendPasses counts passes over rows in the cache, which take half as long as reading memory.
func (c *column) spendPasses(n int) { c.worker.spend(n * c.width / 2) }

// addGrown sets the bits of added in grown, and is add for the ids in that or in other. It may use the room.
func (c *column) addGrown(place, room int, grown []byte, added, other row) {
	count := simd.GrowAndCount(grown, added.bits, other.bits, c.upcoming())
	c.spendPasses(1)
	if m := c.masks[0]; m.bits == nil {
		m.counts[place] += count
	} else {
		c.add(place, c.combine(room, simd.Or, row{bits: grown}, other))
	}
}

// daysAhead is how far loading from memory may run ahead of reading.
const daysAhead = 16

// upcoming returns half a block that will soon be read, or nil. Loading it during
// each pass keeps memory busy, which the processor does only while a row is read.
func (c *column) upcoming() *byte {
	c.loaded = max(c.loaded, 2*c.unread)
	day, half := c.loaded/2, c.loaded%2
	if c.chunks == nil || day >= min(c.sources, c.unread+daysAhead) {
		return nil
	}
	c.loaded++
	return c.chunks[day].storedByte(half * chunkBytes / 2)
}

// nextDays is upcoming for a pass that loads several whole chunks.
func (c *column) nextDays() (starts [simd.RollingDays]*byte) {
	if c.chunks != nil {
		for i, day := range c.chunks[c.unread:min(c.unread+len(starts), c.sources)] {
			starts[i] = day.storedByte(0)
		}
	}
	return starts
}
