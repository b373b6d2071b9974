package bitmap

import "github.com/bitloom/bitloom/internal/base/simd"

// Series counts, for each period, the ids that are in it or in the window-1 periods before it.
// A window as long as the timeline makes the counts cumulative.
func (t Timeline) Series(window int) Sweep[[]int] {
	must(window > 0, "a window must have a period")
	q := question{rows: t.periods(0), rooms: 2}
	periods := len(q.rows)
	if window == 1 && periods == len(t.Days) && t.Filter == nil && len(t.Split) == 0 {
		return dailyCounts(t.Days)
	}
	q.counts, q.passes, q.passesPerMask = periods, 3*periods, periods
	switch {
	case window == 1:
		q.passes, q.start = 0, func() func(*column) { return countEach }
	case window >= periods:
		q.start = func() func(*column) { return countSoFar }
	case rollingIsFaster && t.Filter == nil && len(t.Split) == 0: // it has no unions to mask
		q.rooms, q.start = simd.RollingDays+simd.RollingRows(window), func() func(*column) { return (&rollingWindow{length: window}).count }
	default:
		q.rooms, q.start = window+2, func() func(*column) { return make(slidingWindow, window).count }
	}
	return newSweep(t, q, func(counts []int) []int { return counts })
}

// dailyCounts sweeps over no bitmaps, because each knows its count.
func dailyCounts(days []*Bitmap) Sweep[[]int] {
	return newSweep(Timeline{}, question{counts: len(days), start: func() func(*column) { return nil }}, func(counts []int) []int {
		for i, day := range days {
			counts[i] = day.Count()
		}
		return counts
	})
}

func countEach(c *column) {
	for period := range c.rows {
		c.add(period, c.read(period, 0))
	}
}

func countSoFar(c *column) {
	seen := c.empty()
	for period := range c.rows {
		seen = c.combine(1, simd.Or, seen, c.read(period, 0))
		c.add(period, seen)
	}
}

// rollingIsFaster is where a rollingWindow takes about 60 % of a slidingWindow's time.
// With AVX2 it would take 140 %. Only tests change it.
var rollingIsFaster = simd.Active() == simd.AVX512

// A rollingWindow keeps the last period of each id, and takes several periods in a pass.
type rollingWindow struct {
	simd.Rolling
	length int
}

func (w *rollingWindow) count(c *column) {
	w.Reset(c.width, w.length)
	for first := 0; first < len(c.rows); first += simd.RollingDays {
		var periods [simd.RollingDays][]byte
		for i := range periods {
			if periods[i] = c.empty().bits; first+i < len(c.rows) {
				periods[i] = c.read(first+i, i).bits
			}
		}
		counts := w.Advance(&periods, c.nextDays())
		c.spendPasses(len(periods))
		for i, count := range counts[:min(len(counts), len(c.rows)-first)] {
			c.totals[first+i] += count
		}
	}
}

// A slidingWindow takes three unions a period, however long it is. Time is cut into blocks of
// its length, so any window is the end of one block and the start of the next. It holds the
// periods of this block so far, and after them the unions from each place to the end of the last block.
type slidingWindow []row

func (w slidingWindow) count(c *column) {
	start, unionRoom, last := c.room(len(w))[:c.width], len(w)+1, len(w)-1
	for period := range c.rows {
		place, end := period%len(w), c.empty()
		if place == 0 {
			clear(start)
		}
		if period > last && place < last {
			end = w[place+1]
		}
		w[place] = c.read(period, place)
		c.addGrown(period, unionRoom, start, w[place], end)
		if place == last {
			for i := last - 1; i > 0; i-- {
				w[i] = c.combine(i, simd.Or, w[i], w[i+1])
			}
		}
	}
}
